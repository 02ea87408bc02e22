"""Fits the chances behind vocalorg's words, and checks them: `python -m training.calibration --help`."""
