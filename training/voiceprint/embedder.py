"""Examples and losses for network 2."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.voiceprint import effects, separator
from training.voiceprint.effects import Random
from training.voiceprint.fitting import Losses, averaged_weights, fit
from training.voiceprint.networks import DIMENSIONS, Embedder, Separator
from training.voiceprint.studio import Draw, Studio, Take, decibels, power_of, solo_takes
from vocalorg.arrays import FloatArray
from vocalorg.methods.voiceprint.inputs import BANDS, embedder_input, separator_input

FRAMES = 96
BATCH = 96
FRESH = 48
"""New mixtures in a batch. The rest are recent ones again, since mixing and masking cost a third of a step."""
RECENT = 4800
SCALE = 30.0
MARGIN = 0.2
SPEEDS = np.array([64, 56, 72, 50, 80]) / 64
"""A voice at each speed counts as another person. Speakers take the first three, singers all."""
SHARES = {"dsd100": 0.14, "singing": 0.11, "separated": 0.1, "sung-speech": 0.45, "speech": 0.25}
COLOUR = 3.0
ROOM_FOR_PEOPLE = 900


class People:
    """Everybody whose voice is known."""

    def __init__(self, work: Path) -> None:
        groups = {name: solo_takes(work, name) for name in SHARES if (work / f"{name}.json").exists()}
        singing = [take for take in groups["singing"] if take.person]
        groups["dsd100"] = [take for take in singing if take.source == "dsd100"]
        groups["singing"] = [take for take in singing if take.source != "dsd100"]
        self.groups = groups
        self.speakers = {take.person for take in groups["speech"]}
        self.draw = Draw(*((SHARES[name], takes) for name, takes in groups.items()))
        self._classes: dict[str, list[int]] = {}
        self.count = 0
        for name in ("speech", "dsd100", "singing", "separated"):
            for person in dict.fromkeys(take.person for take in groups.get(name, [])):
                speeds = 3 if name == "speech" else len(SPEEDS)
                self._classes[person] = list(range(self.count, self.count + speeds))
                self.count += speeds

    def version(self, take: Take, rng: Random) -> tuple[float, int]:
        """A speed, and the class of this voice at that speed."""
        classes = self._classes[take.person]
        choice = rng.integers(len(classes))
        return SPEEDS[choice], classes[choice]


def mixture(studio: Studio, take: Take, speed: float) -> FloatArray:
    """The mel power of a voice in a record, or now and then alone."""
    rng = studio.rng
    samples, _ = studio.voice(take, speed, sounding=0.7, colour=COLOUR)
    if rng.random() < 0.9:
        samples += studio.backing() * decibels(-rng.triangular(-4, 4, 18))
    if rng.random() < 0.15:
        samples += studio.noise() * decibels(rng.uniform(-30, -8))
    power = power_of(samples)
    return power * effects.transfer(power, rng, poor=rng.random() < 0.12)


def masks(model: Separator, power: FloatArray) -> FloatArray:
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        return model(torch.from_numpy(separator_input(power)))[1].float().sigmoid().square().numpy()


class Examples:
    def __init__(self, work: Path, people: People, backings: Draw, rng: Random) -> None:
        self._people, self._rng = people, rng
        self._studio = Studio(backings, rng, frames=FRAMES)
        self._separator = separator.trained(work)
        self._power, self._mask = np.zeros((2, RECENT, FRAMES, BANDS), np.float32)
        self._classes = np.zeros(RECENT, np.int64)
        self._made = 0

    def __call__(self) -> tuple[Tensor, Tensor]:
        rng = self._rng
        fresh = (self._made + np.arange(FRESH)) % RECENT
        for place in fresh:
            take = self._people.draw(rng)
            speed, self._classes[place] = self._people.version(take, rng)
            self._power[place] = mixture(self._studio, take, speed)
        self._mask[fresh] = masks(self._separator, self._power[fresh])
        self._made += FRESH
        chosen = np.r_[fresh, rng.integers(min(self._made, RECENT), size=BATCH - FRESH)]
        power, mask = self._power[chosen], self._mask[chosen]
        for row in range(FRESH, BATCH):
            power[row] *= effects.transfer(power[row], rng, poor=False)
            lowest = rng.integers(BANDS)
            mask[row, :, lowest : lowest + rng.integers(12)] *= 0.1
        return torch.from_numpy(embedder_input(power, mask)), torch.from_numpy(self._classes[chosen])


class Classifier(nn.Module):
    """Network 2 under an additive-margin softmax."""

    def __init__(self) -> None:
        super().__init__()
        self.embedder = Embedder()
        self.classes = nn.Parameter(0.1 * torch.randn(3000, DIMENSIONS))

    def forward(self, patches: Tensor, classes: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            vectors = self.embedder.embed(patches)
        cosines = functional.normalize(vectors) @ functional.normalize(self.classes).T
        cosines[torch.arange(len(classes)), classes] -= MARGIN
        return functional.cross_entropy(SCALE * cosines, classes)


def train(work: Path, backings: Draw, *, until: int, cooling: int, name="embedder", rate=4e-3, decay=0.1) -> None:
    torch.manual_seed(0)
    model = Classifier()

    def batches(rng: Random) -> Losses:
        examples = Examples(work, People(work), backings, rng)
        return lambda: {"voice": model(*examples())}

    fit(model, batches, work / f"{name}.pt", until=until, cooling=cooling, rate=rate, decay=decay)


def trained(work: Path, name="embedder") -> Embedder:
    model = Classifier()
    model.load_state_dict(averaged_weights(work / f"{name}.pt"))
    return model.embedder.to(memory_format=torch.channels_last).eval().requires_grad_(False)  # type: ignore[call-overload]
