"""The recipe for the voiceprint method's weights: `python -m training.voiceprint --help`."""
