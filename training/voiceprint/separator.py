"""The training examples and the losses of network 1, which finds and separates the voice."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.voiceprint import effects, records
from training.voiceprint.effects import Random
from training.voiceprint.fitting import Losses, TrainingTask, averaged_weights
from training.voiceprint.mixer import (
    LabelledTrack,
    Mixer,
    ReusePool,
    TrackSampler,
    decibels,
    power_of,
    solo_tracks,
)
from training.voiceprint.networks import Separator
from vocalorg.arrays import FloatArray
from vocalorg.methods.voiceprint.inputs import separator_input

FRAMES = 192
BATCH = 32
MASK_WEIGHT = 12.0
"""The weight that makes the mask's loss somewhat larger than that of the activity."""


@dataclass(frozen=True)
class Example:
    """A crop's mel power of shape (FRAMES, BANDS), its voice label for each frame, and whether it is talk."""

    power: FloatArray
    voice_power: FloatArray | None
    """The mel power of the voice alone, or None for a finished record, which has no such track."""
    sounding: FloatArray
    talk: bool


class Examples:
    """Returns a random example on each call: a song, a record, an instrumental, talk or noise."""

    def __init__(
        self, work: Path, backings: TrackSampler, songs: TrackSampler, rng: Random, *, uses: float
    ) -> None:
        def seen(name: str) -> list[LabelledTrack]:
            return [take for take in solo_tracks(work, name) if not take.held_out]

        singing, speech = seen("singing"), seen("speech")
        produced = [take for take in singing if take.source == "dsd100"]
        plain = [take for take in singing if take.source != "dsd100"]
        self._singers = TrackSampler((0.42, produced), (0.36, plain), (0.22, seen("sung-speech")))
        self._speakers = TrackSampler((1, speech))
        self._songs, self._rng = songs, rng
        self._mixer = Mixer(backings, rng, frames=FRAMES)
        self._mixes = ReusePool(self._mix, rng, size=3000, uses=uses)

    def _sources(self) -> tuple[FloatArray | None, FloatArray, FloatArray, bool]:
        """Return the voice if it is known, all other sound, the voice labels, and whether it is talk."""
        rng, mixer = self._rng, self._mixer
        nothing = np.zeros(mixer.length, np.float32)
        kind = rng.choice(
            ["song", "record", "instrumental", "rap", "solo", "talk", "noise"],
            p=[0.52, 0.2, 0.1, 0.04, 0.05, 0.06, 0.03],
        )
        speed = rng.choice(effects.SPEEDS[2:-1])
        if kind == "record":
            samples, labels = mixer.record(self._songs(rng), speed)
            if rng.random() < 0.4:
                samples += mixer.backing() * decibels(rng.uniform(-15, -3))
            return None, samples, labels, False
        if kind in ("instrumental", "noise"):
            tone, has_tone = mixer.tone(), rng.random() < 0.6
            noises = (tone if has_tone else nothing) + mixer.noise() * decibels(rng.uniform(-90, 0))
            if kind == "instrumental":
                return nothing, mixer.backing(), np.zeros(FRAMES, np.float32), False
            rest = noises if rng.random() < 0.95 else nothing
            return nothing, rest, np.zeros(FRAMES, np.float32), False
        take = (self._speakers if kind in ("rap", "talk") else self._singers)(rng)
        voice, labels = mixer.voice(take, speed, sounding=0.2)
        if rng.random() < 0.3:
            voice, labels = _with_pause(voice, labels, rng)
        if kind in ("solo", "talk"):
            return voice, mixer.noise() * decibels(rng.uniform(-70, -12)), labels, kind == "talk"
        return voice, mixer.backing() * decibels(-rng.triangular(-9, 0, 13)), labels, False

    def _mix(self) -> Example:
        voice, rest, labels, talk = self._sources()
        if self._rng.random() < 0.15:
            rest = rest + self._mixer.noise() * decibels(self._rng.uniform(-28, -6))
        power = power_of(rest if voice is None else voice + rest)
        voice_power = None
        if voice is not None:
            voice_power = power_of(voice) if voice.any() else np.zeros_like(power)
        return Example(power, voice_power, labels, talk)

    def __call__(self) -> Example:
        mix = self._mixes()
        gain = effects.transfer(mix.power, self._rng, poor=self._rng.random() < 0.18)
        voice_power = None if mix.voice_power is None else mix.voice_power * gain
        return Example(mix.power * gain, voice_power, mix.sounding, mix.talk)


def _with_pause(voice: FloatArray, labels: FloatArray, rng: Random) -> tuple[FloatArray, FloatArray]:
    """Fade the voice in or out, since the stems have had most of their long rests cut."""
    gate = np.clip((np.arange(FRAMES) - rng.integers(20, FRAMES - 20)) * rng.choice([-0.2, 0.3]), 0, 1)
    gate = gate.astype(np.float32)
    return (voice.reshape(FRAMES, -1) * gate[:, None]).ravel(), labels * (gate > 0.2)


def _losses(model: Separator, examples: list[Example]) -> dict[str, Tensor]:
    power = np.stack([example.power for example in examples])
    with torch.autocast("cpu", torch.bfloat16):
        activity, mask = model(torch.from_numpy(separator_input(power)))

    known = [n for n, example in enumerate(examples) if example.voice_power is not None]
    level = power[known].mean(axis=(1, 2), keepdims=True) + 1e-12
    mixed = np.sqrt(np.sqrt(power[known] / level))
    wanted = np.minimum(np.sqrt(np.sqrt(np.stack([examples[n].voice_power for n in known]) / level)), mixed)
    # The sigmoid is the root of the mask on amplitude, so the error is in the fourth root of power.
    separated = mask[known].float().sigmoid() * torch.from_numpy(mixed)

    sounding = torch.from_numpy(
        np.stack([e.sounding for e in examples]).reshape(len(examples), -1, 4).mean(2)
    )
    sure, sounding = sounding.isfinite().float(), sounding.nan_to_num()
    talk = torch.tensor([float(example.talk) for example in examples])[:, None].expand_as(sounding)
    entropy = functional.binary_cross_entropy_with_logits
    return {
        "mask": MASK_WEIGHT * functional.mse_loss(separated, torch.from_numpy(wanted)),
        "voice": entropy(activity[..., 0].float(), 0.01 + 0.98 * sounding, sure),
        "talk": 0.5 * entropy(activity[..., 1].float(), talk, sounding),
    }


def _batches(corpus: Path, work: Path, uses: float, model: Separator, rng: Random) -> Losses:
    songs = records.sung_records(records.labelled_mixes(corpus, work))
    examples = Examples(work, records.backings(work), songs, rng, uses=uses)
    return lambda: _losses(model, [examples() for _ in range(BATCH)])


def training_task(corpus: Path, work: Path, *, uses: float) -> TrainingTask:
    """Describe the training of network 1. Each mixture serves `uses` times on average.

    More uses save time, but invite overfitting.
    """
    return TrainingTask(Separator, partial(_batches, corpus, work, uses), decay=0.05)


def trained(checkpoint: Path) -> Separator:
    """Load network 1 from a checkpoint, with its averaged weights, ready for inference."""
    model = Separator()
    model.load_state_dict(averaged_weights(checkpoint))
    return model.to(memory_format=torch.channels_last).eval().requires_grad_(False)  # type: ignore[call-overload]


def run(model: Separator, power: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the probabilities of a voice and of talk, and the amplitude mask, for a batch of mel power."""
    with torch.autocast("cpu", torch.bfloat16):
        activity, mask = model(torch.from_numpy(separator_input(power)))
    return activity.float().sigmoid().numpy(), mask.float().sigmoid().square().numpy()
