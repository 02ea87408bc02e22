"""The table of a recording's items, beside the waveform."""
