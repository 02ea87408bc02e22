"""Fresh mixtures of a voice and a backing, made as waveforms so that they add as real ones do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
from scipy.fft import next_fast_len

from training.voiceprint import effects
from training.voiceprint.banks import Bank
from training.voiceprint.effects import Random
from training.voiceprint.formants import shift_formants
from vocalorg.arrays import FloatArray
from vocalorg.methods.voiceprint.inputs import HOP, mel_power

Item = TypeVar("Item")


@dataclass(frozen=True)
class LabelledTrack:
    """A track of a bank, with a label for each frame: 1 for a voice, 0 for none, and NaN if in doubt."""

    bank: Bank
    track: int
    voice: FloatArray

    @property
    def source(self) -> str:
        return self.bank.tracks[self.track].source

    @property
    def person(self) -> str:
        return self.bank.tracks[self.track].person

    @property
    def held_out(self) -> bool:
        return self.bank.tracks[self.track].held_out

    def crop(self, rng: Random, frames: int, *, sounding: float = 0.0) -> tuple[FloatArray, FloatArray]:
        """Return the samples and labels of a random crop. It tries a few times for one with this share
        `sounding`.
        """
        for _ in range(8):
            first = rng.integers(max(1, len(self.voice) - frames))
            labels = self.voice.take(np.arange(first, first + frames), mode="wrap")
            if np.nansum(labels) >= sounding * frames:
                break
        return self.bank.read(self.track, first * HOP, frames * HOP), labels


def solo_tracks(work: Path, name: str) -> list[LabelledTrack]:
    """Return the tracks of a bank of unaccompanied voices, labelled by their level."""
    bank = Bank(work, name)
    return [LabelledTrack(bank, track, effects.sounding(bank, track)) for track in range(len(bank.tracks))]


def power_of(samples: FloatArray) -> FloatArray:
    """Return the mel power of mono samples, with shape (frames, BANDS)."""
    return np.concatenate(list(mel_power([samples])))


class TrackSampler:
    """Picks a track at random on each call.

    Each group is picked with its given share, and a track within it by the square root of its length.
    """

    def __init__(self, *groups: tuple[float, Sequence[LabelledTrack]]) -> None:
        self.takes = [take for _, takes in groups for take in takes]
        sizes = [(share, np.sqrt([len(take.voice) for take in takes])) for share, takes in groups if takes]
        self._ends = np.cumsum(np.concatenate([share * size / size.sum() for share, size in sizes]))

    def __call__(self, rng: Random) -> LabelledTrack:
        return self.takes[np.searchsorted(self._ends, rng.random() * self._ends[-1])]


class ReusePool(Generic[Item]):
    """Returns a random item on each call. Items are costly to make, so each is used about `uses` times."""

    def __init__(self, make: Callable[[], Item], rng: Random, *, size: int, uses: float) -> None:
        self._make, self._rng, self._uses = make, rng, uses
        self._items: list[Item | None] = [None] * size

    def __call__(self) -> Item:
        place = self._rng.integers(len(self._items))
        item = self._items[place]
        if item is None or self._rng.random() < 1 / self._uses:
            item = self._items[place] = self._make()
        return item


class Mixer:
    """Makes random crops of voices, backings and noises at unit loudness. `frames` is a multiple of 16."""

    def __init__(self, backings: TrackSampler, rng: Random, *, frames: int) -> None:
        self.rng, self.frames, self.length = rng, frames, frames * HOP
        self._backings = backings
        self._room = ReusePool(lambda: effects.room(rng, self.length), rng, size=200, uses=60)
        self._backing = ReusePool(self._new_backing, rng, size=300, uses=4)
        self.noise = ReusePool(lambda: effects.noise(rng, self.length), rng, size=60, uses=30)
        self.tone = ReusePool(lambda: effects.tone(rng, self.length), rng, size=40, uses=8)

    def _crop(self, take: LabelledTrack, speed: float, sounding: float) -> tuple[FloatArray, FloatArray]:
        wanted = round(self.length * speed)
        samples, labels = take.crop(self.rng, -(-wanted // HOP), sounding=sounding)
        return samples[:wanted], labels[(np.arange(self.frames) * speed).astype(int)]

    def _new_backing(self) -> FloatArray:
        samples, _ = self._crop(self._backings(self.rng), self.rng.choice(effects.SPEEDS), 0.0)
        gain = effects.equaliser(self.rng, 3.5) * (1 + effects.HERTZ / 1000) ** self.rng.uniform(-0.1, 0.7)
        return effects.shape(samples, self.length, gain)

    def backing(self) -> FloatArray:
        """Return a crop of accompaniment, which is often a mix of two."""
        if self.rng.random() < 0.55:
            return self._backing()
        share = self.rng.uniform(0.1, 0.9)
        return share**0.5 * self._backing() + (1 - share) ** 0.5 * self._backing()

    def record(self, take: LabelledTrack, speed: float) -> tuple[FloatArray, FloatArray]:
        """Return a crop of a finished record, changed only in speed and tone, and its labels."""
        samples, labels = self._crop(take, speed, 0.0)
        return effects.shape(samples, self.length, effects.equaliser(self.rng, 3)), labels

    def voice(
        self,
        take: LabelledTrack,
        speed: float,
        *,
        sounding: float,
        colour: float = 3.0,
        semitones: float = 0.0,
    ) -> tuple[FloatArray, FloatArray]:
        """Return a crop of a voice, treated as a producer might treat it, and its labels.

        `speed` moves pitch and formants together, and `semitones` the pitch alone. `colour` is the decibels
        of equalisation, and `sounding` the share of the crop in which the voice should sound.
        """
        rng, own_speed = self.rng, speed
        if semitones:
            speed = next_fast_len(round(self.length * speed * 2 ** (semitones / 12))) / self.length
        samples, labels = self._crop(take, speed, sounding)
        if rng.random() < 0.08:
            second, _ = self._crop(take, speed, sounding)
            gate = np.convolve(labels > 0, np.ones(3) / 3, "same").astype(np.float32)
            samples = (
                samples
                + rng.uniform(0.2, 0.5) * second * gate[np.arange(len(second)) * self.frames // len(second)]
            )
        if semitones:
            samples = shift_formants(samples, own_speed / speed)
        if rng.random() < 0.6:
            whole = len(samples) // 80 * 80
            samples[:whole] = effects.compress(samples[:whole], rng)
        if rng.random() < 0.08:
            samples = np.tanh(samples * rng.uniform(0.3, 1.2))
        if rng.random() < 0.18:
            samples = effects.double(samples, rng)
        gain = effects.equaliser(rng, colour) * effects.high_pass(rng.uniform(50, 220), 2)
        if take.source != "dsd100":
            # Only those stems come with the brightness of a produced vocal.
            gain *= (1 + (effects.HERTZ / 1500) ** 2) ** rng.uniform(-0.05, 0.35)
        if rng.random() < 0.25:
            gain *= effects.low_pass(rng.uniform(5500, 7500), 25)
        voice = effects.shape(samples, self.length, gain, self._room() if rng.random() < 0.7 else None)
        # A crop that is mostly a pause must not have its breaths raised to a singer's loudness.
        return voice * float(min(1.0, 1.3 * np.sqrt(np.nanmean(labels) + 1e-3))), labels


def decibels(gain: float) -> float:
    """Convert a gain in decibels to a factor on amplitude."""
    return float(10 ** (gain / 20))
