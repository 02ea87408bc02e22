"""The methods of recognising singers. Each has an encoder, which listens, and a back end, which compares."""

from functools import lru_cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from vocalorg.errors import VocalorgError

if TYPE_CHECKING:
    from vocalorg.matching.space import Backend
    from vocalorg.methods.protocol import Encoder

METHODS = {"voiceprint": "vocalorg.methods.voiceprint", "solo-gmm": "vocalorg.methods.solo_gmm"}
"""Each method's package, which has the functions `make_encoder` and `make_backend`."""

DEFAULT_METHOD = "voiceprint"
USING_SPEAKER_MODEL = {"voiceprint"}
"""The methods that listen with a speaker model too, if one is installed."""


@lru_cache(maxsize=4)  # so that models which were removed do not pile up in memory
def load_encoder(name: str, speaker_model: Path | None = None) -> "Encoder":
    """Return a method's encoder. It uses the speaker model in that file, if the method has a use for one."""
    return _package(name).make_encoder(speaker_model)


def load_backend(encoder: "Encoder") -> "Backend":
    """Return the back end that compares the voices of this encoder."""
    return _package(encoder.name).make_backend(encoder)


def _package(name: str) -> ModuleType:
    if name not in METHODS:
        raise VocalorgError(f"There is no method called {name!r}. Choose {' or '.join(METHODS)}.")
    return import_module(METHODS[name])
