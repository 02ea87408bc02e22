"""The papers' method: Gaussian mixtures find the singing, and model the voice apart from its background."""

from vocalorg.methods.protocol import Method
from vocalorg.methods.solo_gmm.method import SoloGmm


def load() -> Method:
    return SoloGmm()
