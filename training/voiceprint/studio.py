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
class Take:
    """A track and, per frame, whether a voice sounds in it: 1, 0, or NaN if that is in doubt."""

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
        """Samples and their labels, with at least this share sounding if a few tries find it."""
        for _ in range(8):
            first = rng.integers(max(1, len(self.voice) - frames))
            labels = self.voice.take(np.arange(first, first + frames), mode="wrap")
            if np.nansum(labels) >= sounding * frames:
                break
        return self.bank.read(self.track, first * HOP, frames * HOP), labels


def solo_takes(work: Path, name: str) -> list[Take]:
    bank = Bank(work, name)
    return [Take(bank, track, effects.sounding(bank, track)) for track in range(len(bank.tracks))]


def power_of(samples: FloatArray) -> FloatArray:
    return np.concatenate(list(mel_power([samples])))


class Draw:
    """Takes at random, each group with its share and, within a group, by the root of their length."""

    def __init__(self, *groups: tuple[float, Sequence[Take]]) -> None:
        self.takes = [take for _, takes in groups for take in takes]
        sizes = [(share, np.sqrt([len(take.voice) for take in takes])) for share, takes in groups if takes]
        self._ends = np.cumsum(np.concatenate([share * size / size.sum() for share, size in sizes]))

    def __call__(self, rng: Random) -> Take:
        return self.takes[np.searchsorted(self._ends, rng.random() * self._ends[-1])]


class Pool(Generic[Item]):
    """Things that are dear to make, each used a few times before it is replaced."""

    def __init__(self, make: Callable[[], Item], rng: Random, *, size: int, uses: float) -> None:
        self._make, self._rng, self._uses = make, rng, uses
        self._items: list[Item | None] = [None] * size

    def __call__(self) -> Item:
        place = self._rng.integers(len(self._items))
        item = self._items[place]
        if item is None or self._rng.random() < 1 / self._uses:
            item = self._items[place] = self._make()
        return item


class Studio:
    """Makes crops of `frames`, a multiple of 16. Voices, backings and noises come at unit loudness."""

    def __init__(self, backings: Draw, rng: Random, *, frames: int) -> None:
        self.rng, self.frames, self.length = rng, frames, frames * HOP
        self._backings = backings
        self._room = Pool(lambda: effects.room(rng, self.length), rng, size=200, uses=60)
        self._backing = Pool(self._new_backing, rng, size=300, uses=4)
        self.noise = Pool(lambda: effects.noise(rng, self.length), rng, size=60, uses=30)
        self.tone = Pool(lambda: effects.tone(rng, self.length), rng, size=40, uses=8)

    def _crop(self, take: Take, speed: float, sounding: float) -> tuple[FloatArray, FloatArray]:
        wanted = round(self.length * speed)
        samples, labels = take.crop(self.rng, -(-wanted // HOP), sounding=sounding)
        return samples[:wanted], labels[(np.arange(self.frames) * speed).astype(int)]

    def _new_backing(self) -> FloatArray:
        samples, _ = self._crop(self._backings(self.rng), self.rng.choice(effects.SPEEDS), 0.0)
        gain = effects.equaliser(self.rng, 3.5) * (1 + effects.HERTZ / 1000) ** self.rng.uniform(-0.1, 0.7)
        return effects.shape(samples, self.length, gain)

    def backing(self) -> FloatArray:
        if self.rng.random() < 0.55:
            return self._backing()
        share = self.rng.uniform(0.1, 0.9)
        return share**0.5 * self._backing() + (1 - share) ** 0.5 * self._backing()

    def record(self, take: Take, speed: float) -> tuple[FloatArray, FloatArray]:
        """A finished record, only changed in speed and tone."""
        samples, labels = self._crop(take, speed, 0.0)
        return effects.shape(samples, self.length, effects.equaliser(self.rng, 3)), labels

    def voice(
        self, take: Take, speed: float, *, sounding: float, colour: float = 3.0, semitones: float = 0.0
    ) -> tuple[FloatArray, FloatArray]:
        """A voice as a producer might treat it, with `colour` decibels of equalisation, and its labels.

        `speed` moves pitch and formants together, and `semitones` the pitch alone.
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
    return float(10 ** (gain / 20))
