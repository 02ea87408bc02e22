"""A pretrained speaker model in ONNX, such as CAM++, which a user may add to the built-in networks."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vocalorg.arrays import FloatArray, unit
from vocalorg.audio import SAMPLE_RATE
from vocalorg.errors import SpeakerModelError
from vocalorg.methods.voiceprint.networks import open_session

FILTERBANKS = 80
LEVEL = 0.1
"""Each window is brought to this RMS level, so that a quiet transfer does not sink into Kaldi's floor."""
ID_BYTES = 8


class SpeakerModel:
    """A model that turns 80 Kaldi filterbank energies a frame into one vector for the voice.

    The models of 3D-Speaker and WeSpeaker are of this kind. The file is read when it is first needed.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def id(self) -> bytes:
        """The start of the file's SHA-256. Vectors are comparable only if their models have the same id."""
        with self.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").digest()[:ID_BYTES]

    def load(self) -> None:
        """Read the file now, so that it may be removed while a recording is being heard."""
        _ = self.session, self.id

    @cached_property
    def session(self) -> Any:
        """The model as ONNX Runtime has loaded it."""
        try:
            return open_session(self.path)
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise SpeakerModelError(
                f"The speaker model in {self.path} cannot be loaded. Get or add it again, or remove it."
            ) from error

    def embed(self, samples: FloatArray) -> FloatArray:
        """Return the unit vector of a few seconds of mono sound."""
        metadata = self.session.get_modelmeta().custom_metadata_map
        scale = 32768 if metadata.get("normalize_samples") == "0" else 1
        features = _filterbanks(samples * (scale * LEVEL / max(float(samples.std()), 1e-9)))
        # Both families are trained on features less their mean, though WeSpeaker's files do not say so.
        features -= features.mean(axis=0)
        outputs = self.session.run(None, {self.session.get_inputs()[0].name: features[np.newaxis]})
        return unit(outputs[0][0].astype(np.float32))


def _filterbanks(samples: FloatArray) -> FloatArray:
    """Return Kaldi's log filterbank energies, of shape (frames, `FILTERBANKS`), every 10 ms."""
    import kaldi_native_fbank

    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = FILTERBANKS
    bank = kaldi_native_fbank.OnlineFbank(options)
    bank.accept_waveform(SAMPLE_RATE, samples.tolist())
    bank.input_finished()
    return np.array([bank.get_frame(frame) for frame in range(bank.num_frames_ready)], np.float32)
