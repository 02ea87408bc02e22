"""How a part's voice is laid out as bytes.

A voice is the built-in networks' unit vector. If a speaker model heard the recording, that model's id
follows, and then its unit vector, which is all zeros if it heard nothing of this part. Numbers are
float32.
"""

from collections.abc import Sequence

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.methods.voiceprint.evidence import DIMENSIONS
from vocalorg.methods.voiceprint.speaker_model import ID_BYTES

_ID = slice(4 * DIMENSIONS, 4 * DIMENSIONS + ID_BYTES)


def pack(built_in: FloatArray, model_id: bytes = b"", speaker: FloatArray | None = None) -> bytes:
    """Return the voice that has these vectors."""
    return (
        built_in.astype("<f4").tobytes()
        + model_id
        + (b"" if speaker is None else speaker.astype("<f4").tobytes())
    )


def model_of(voice: bytes) -> bytes:
    """Return the id of the speaker model that heard the voice's recording, or no bytes if none did."""
    return voice[_ID]


def built_in_vectors(voices: Sequence[bytes]) -> FloatArray:
    """Return the built-in networks' vectors, of shape (voices, `DIMENSIONS`)."""
    joined = bytearray().join([voice[: _ID.start] for voice in voices])
    return np.frombuffer(joined, "<f4").reshape(len(voices), DIMENSIONS)


def speaker_vectors(voices: Sequence[bytes], model_id: bytes) -> FloatArray:
    """Return one speaker model's vectors, with a row of zeros for each voice that it did not hear."""
    heard = [voice[_ID.stop :] if model_id and voice[_ID] == model_id else b"" for voice in voices]
    width = max(map(len, heard), default=0)
    joined = bytearray().join([vector or bytes(width) for vector in heard])
    return np.frombuffer(joined, "<f4").reshape(len(voices), width // 4)
