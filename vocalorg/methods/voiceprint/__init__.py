"""The neural method: one network finds and isolates the voice, and another says whose it is."""

from vocalorg.methods.protocol import Method
from vocalorg.methods.voiceprint.method import Voiceprint


def load() -> Method:
    return Voiceprint()
