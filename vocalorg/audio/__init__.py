"""Files to samples, embedded tags, features and playback."""

SAMPLE_RATE = 16_000
"""Analysis works on mono audio at this rate."""
