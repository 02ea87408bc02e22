"""The recipe for the voiceprint method's weights: `python -m training.voiceprint --help`."""

import vocalorg  # noqa: F401 - it turns off the telemetry of onnxruntime, which must not be imported first
