"""The papers' method: Gaussian mixtures find the singing, and model the voice apart from its background."""

from pathlib import Path

from vocalorg.matching.space import Backend
from vocalorg.methods.solo_gmm.encoder import SoloGmmEncoder


def make_encoder(speaker_model: Path | None = None) -> SoloGmmEncoder:
    """The papers' method has no use for a speaker model."""
    return SoloGmmEncoder()


def make_backend(encoder: SoloGmmEncoder) -> Backend:
    from vocalorg.methods.solo_gmm.backend import SoloGmmBackend

    return SoloGmmBackend()
