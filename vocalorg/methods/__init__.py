"""Samples to segments and voice models."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from vocalorg.errors import VocalorgError

if TYPE_CHECKING:
    from vocalorg.methods.protocol import Encoder, Method

METHODS = {"voiceprint": "vocalorg.methods.voiceprint", "solo-gmm": "vocalorg.methods.solo_gmm"}
"""Each method's package, which has a `load()`."""

DEFAULT_METHOD = "voiceprint"


@cache
def load_method(name: str) -> "Method":
    if name not in METHODS:
        raise VocalorgError(f"There is no method called {name!r}. Choose {' or '.join(METHODS)}.")
    return import_module(METHODS[name]).load()


def load_encoder(name: str) -> "Encoder":
    """Return the half of a method that listens to audio."""
    return load_method(name)
