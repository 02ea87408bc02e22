"""The transport and the waveform along the bottom of the window."""
