"""The neural method: one network finds and isolates the voice, and another says whose it is."""

from pathlib import Path

from vocalorg.matching.space import Backend
from vocalorg.methods.voiceprint.encoder import VoiceprintEncoder
from vocalorg.methods.voiceprint.speaker_model import SpeakerModel


def make_encoder(speaker_model: Path | None = None) -> VoiceprintEncoder:
    return VoiceprintEncoder(SpeakerModel(speaker_model) if speaker_model else None)


def make_backend(encoder: VoiceprintEncoder) -> Backend:
    from vocalorg.methods.voiceprint.backend import VoiceprintBackend

    return VoiceprintBackend(encoder.speaker_model.id if encoder.speaker_model else b"")
