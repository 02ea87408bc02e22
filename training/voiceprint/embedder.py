"""The training examples and the loss of network 2, which tells voices apart."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.voiceprint import effects, records, separator
from training.voiceprint.effects import Random
from training.voiceprint.fitting import Losses, TrainingTask, averaged_weights
from training.voiceprint.mixer import LabelledTrack, Mixer, TrackSampler, decibels, power_of, solo_tracks
from training.voiceprint.networks import OUTPUTS, Embedder, Separator
from vocalorg.arrays import FloatArray, IntArray
from vocalorg.methods.voiceprint.inputs import BANDS, embedder_input

FRAMES = 96
MIXED_FRAMES = 112
"""The frames in a mixture: more than in a crop, so that each use takes another part of it."""
BATCH = 80
FRESH = 20
"""The new mixtures in a batch. The rest are used again, since making one costs more than learning from it."""
KEPT = 20_000
LEAST_KEPT = 2000
"""The mixtures made before training starts. One that comes back too soon teaches little."""
SCALE = 30.0
MARGIN = 0.2
SPEEDS = np.array([64, 56, 72, 50, 80]) / 64
"""A voice at each of these speeds counts as another person. Speakers take the first three, singers all."""
SHARES = {"dsd100": 0.13, "singing": 0.11, "separated": 0.09, "sung-speech": 0.42, "speech": 0.25}
COLOUR = 2.0
"""The decibels of random equalisation on a voice."""
ROOM_FOR_CLASSES = 2800


class People:
    """The training voices whose owner is known, and the classes that the network learns for each person."""

    def __init__(self, work: Path) -> None:
        groups = {name: solo_tracks(work, name) for name in SHARES if name != "dsd100"}
        singing = [take for take in groups["singing"] if take.person]
        groups["dsd100"] = [take for take in singing if take.source == "dsd100"]
        groups["singing"] = [take for take in singing if take.source != "dsd100"]
        self.groups = groups
        self.draw = TrackSampler(*((SHARES[name], takes) for name, takes in groups.items()))
        self._classes: dict[str, list[int]] = {}
        self.count = 0
        for name in ("speech", "dsd100", "singing", "separated"):
            for person in dict.fromkeys(take.person for take in groups[name]):
                speeds = 3 if name == "speech" else len(SPEEDS)
                self._classes[person] = list(range(self.count, self.count + speeds))
                self.count += speeds

    def version(self, take: LabelledTrack, rng: Random) -> tuple[float, int]:
        """Choose a speed at random, and return it with the class of this voice at that speed."""
        classes = self._classes[take.person]
        choice = rng.integers(len(classes))
        return SPEEDS[choice], classes[choice]


def random_transposition(take: LabelledTrack, rng: Random) -> float:
    """Choose semitones to transpose by. Sung speech has many keys already, and talk lies below singing."""
    if take.bank.name == "sung-speech" or rng.random() < 0.1:
        return 0.0
    return rng.uniform(-1, 6) if take.bank.name == "speech" else rng.triangular(-5, 0, 5)


def mixture(mixer: Mixer, take: LabelledTrack, speed: float, semitones: float = 0.0) -> FloatArray:
    """Return the mel power, of shape (frames, BANDS), of a voice over a backing or now and then alone."""
    rng = mixer.rng
    samples, _ = mixer.voice(take, speed, sounding=0.7, colour=COLOUR, semitones=semitones)
    if rng.random() < 0.9:
        samples += mixer.backing() * decibels(-rng.triangular(-4, 4, 20))
    if rng.random() < 0.15:
        samples += mixer.noise() * decibels(rng.uniform(-30, -8))
    power = power_of(samples)
    return power * effects.transfer(power, rng, poor=True) if rng.random() < 0.12 else power


class Examples:
    """Makes a batch on each call: network 2's input patches, and the class of each example."""

    def __init__(self, work: Path, first: Separator, rng: Random, *, transposed: bool) -> None:
        self._transposed = transposed
        self._people, self._first, self._rng = People(work), first, rng
        self._mixer = Mixer(records.backings(work), rng, frames=MIXED_FRAMES)
        self._kept = torch.empty(KEPT, 2, MIXED_FRAMES, BANDS, dtype=torch.bfloat16)
        self._classes = np.zeros(KEPT, np.int64)
        self._made = 0

    def _mix(self) -> IntArray:
        places = (self._made + np.arange(FRESH)) % KEPT
        power = np.empty((FRESH, MIXED_FRAMES, BANDS), np.float32)
        for row, place in enumerate(places):
            take = self._people.draw(self._rng)
            speed, self._classes[place] = self._people.version(take, self._rng)
            power[row] = mixture(
                self._mixer, take, speed, random_transposition(take, self._rng) if self._transposed else 0
            )
        mask = separator.run(self._first, power)[1]
        self._kept[places] = torch.from_numpy(np.stack([power, mask], axis=1)).bfloat16()
        self._made += FRESH
        return places

    def __call__(self) -> tuple[Tensor, Tensor]:
        rng = self._rng
        while self._made < LEAST_KEPT:
            self._mix()
        chosen = np.r_[self._mix(), rng.integers(min(self._made, KEPT), size=BATCH - FRESH)]
        first = rng.integers(MIXED_FRAMES - FRAMES + 1)
        power, mask = self._kept[:, :, first : first + FRAMES][chosen].float().numpy().swapaxes(0, 1)
        for row in range(BATCH):
            power[row] *= effects.transfer(power[row], rng, poor=False)
            if rng.random() < 0.5:
                lowest = rng.integers(BANDS)
                mask[row, :, lowest : lowest + rng.integers(12)] *= 0.1
        return torch.from_numpy(embedder_input(power, mask)), torch.from_numpy(self._classes[chosen])


class Classifier(nn.Module):
    """Network 2 with an additive-margin softmax on top. Calling it returns the loss of a batch."""

    def __init__(self) -> None:
        super().__init__()
        self.embedder = Embedder()
        self.classes = nn.Parameter(0.1 * torch.randn(ROOM_FOR_CLASSES, OUTPUTS))

    def forward(self, patches: Tensor, classes: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            vectors = self.embedder.embed(patches)
        cosines = functional.normalize(vectors) @ functional.normalize(self.classes).T
        cosines[torch.arange(len(classes)), classes] -= MARGIN
        return functional.cross_entropy(SCALE * cosines, classes)


def _batches(work: Path, first: Path, transposed: bool, model: Classifier, rng: Random) -> Losses:
    examples = Examples(work, separator.trained(first), rng, transposed=transposed)
    return lambda: {"voice": model(*examples())}


def training_task(work: Path, first: Path, *, transposed: bool) -> TrainingTask:
    """Describe the training of network 2. `first` is the checkpoint of network 1 that masks the examples."""
    return TrainingTask(Classifier, partial(_batches, work, first, transposed), decay=0.1)


def trained(checkpoint: Path) -> Embedder:
    """Load network 2 from a checkpoint, with its averaged weights, ready for inference."""
    model = Classifier()
    model.load_state_dict(averaged_weights(checkpoint))
    return model.embedder.to(memory_format=torch.channels_last).eval().requires_grad_(False)  # type: ignore[call-overload]
