"""The loop that trains either network: Muon, averaged weights, checkpoints."""

import copy
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.synchronize import Barrier
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, multiprocessing, nn

WARM_UP = 100
SAVE_EVERY = 100
AVERAGE_OVER = 300
SHARE_WEIGHTS_EVERY = 10

Losses = Callable[[], dict[str, Tensor]]
"""A function that draws a batch and returns its named losses, which are summed."""


@dataclass(frozen=True)
class TrainingTask:
    """How to make a network and its batches, and its weight decay. It is pickled for the workers."""

    model: Callable[[], nn.Module]
    batches: Callable[[Any, np.random.Generator], Losses]
    decay: float


@dataclass(frozen=True)
class Stage:
    """A run of steps, over which the learning rate goes in a line from the first of `rates` to the second."""

    name: str
    after: "Stage | None"
    until: int
    """The step at which the stage ends, which must be a multiple of `SAVE_EVERY`."""
    rates: tuple[float, float]
    workers: int

    def checkpoint(self, work: Path) -> Path:
        return work / f"{self.name}.pt"


def _orthogonal(matrix: Tensor) -> Tensor:
    """Approach the nearest orthogonal matrix by Newton-Schulz steps, with Keller Jordan's coefficients."""
    tall = matrix.shape[0] > matrix.shape[1]
    result = (matrix.T if tall else matrix).bfloat16().contiguous()
    result = result / (result.norm() + 1e-7)
    for _ in range(4):
        gram = result @ result.T
        result = torch.addmm(
            result, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), result, beta=3.4445
        )
    return result.T if tall else result


class Muon(torch.optim.Optimizer):
    """The Muon optimiser, with steps the size of Adam's. PyTorch's own does not take convolutions."""

    def __init__(self, weights: list[nn.Parameter], *, decay: float) -> None:
        super().__init__(weights, {"lr": 0.0, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        group = self.param_groups[0]
        for weight in group["params"]:
            if "momentum" not in self.state[weight]:
                self.state[weight]["momentum"] = torch.zeros_like(weight)
            momentum = self.state[weight]["momentum"].lerp_(weight.grad, 0.07)
            update = _orthogonal(weight.grad.lerp_(momentum, 0.93).flatten(1))
            weight.mul_(1 - group["lr"] * group["decay"])
            weight.add_(update.reshape(weight.shape), alpha=-group["lr"] * 0.2 * max(update.shape) ** 0.5)


class Learner:
    """One worker's copy of a network, with its optimisers and its running average."""

    def __init__(self, training_task: TrainingTask) -> None:
        torch.manual_seed(0)
        self.model = training_task.model().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        layers = [layer for layer in self.model.modules() if isinstance(layer, nn.Linear | nn.Conv2d)]
        matrices = [layer.weight for layer in layers if len(layer.weight) >= 16]
        others = [weight for weight in self.model.parameters() if all(weight is not m for m in matrices)]
        self._optimisers = [
            Muon(matrices, decay=training_task.decay),
            torch.optim.AdamW(others, betas=(0.9, 0.98), fused=True),
        ]
        self._average = copy.deepcopy(self.model)
        self._parts = dict(
            zip(("model", "average", "muon", "adam"), [self.model, self._average, *self._optimisers])
        )
        self.step = 0

    def load(self, checkpoint: Path) -> None:
        saved = torch.load(checkpoint)
        self.step = saved["step"]
        for name, part in self._parts.items():
            part.load_state_dict(saved[name])

    def save(self, checkpoint: Path) -> None:
        partial = checkpoint.with_suffix(".partial")
        torch.save(
            {"step": self.step} | {name: part.state_dict() for name, part in self._parts.items()}, partial
        )
        partial.replace(checkpoint)

    def learn(self, loss: Tensor, rate: float) -> None:
        """Take one step at this learning rate, unless the gradient is not finite, and update the average."""
        self.step += 1
        self.model.zero_grad()
        loss.backward()
        if nn.utils.clip_grad_norm_(self.model.parameters(), 5.0).isfinite():
            for optimiser in self._optimisers:
                optimiser.param_groups[0]["lr"] = rate * min(1, self.step / WARM_UP)
                optimiser.step()
        with torch.no_grad():
            for kept, current in zip(self._average.state_dict().values(), self.model.state_dict().values()):
                if kept.is_floating_point():
                    kept.lerp_(current, max(1 / AVERAGE_OVER, 8 / (self.step + 7)))

    @torch.no_grad()
    def average_with_others(self, worker: int, shared_weights: Tensor, barrier: Barrier) -> None:
        """Replace the weights by the mean of all workers'. `shared_weights` has a row for each."""
        weights = list(self.model.parameters())
        torch.cat([weight.flatten() for weight in weights], out=shared_weights[worker])
        barrier.wait()
        means = shared_weights.mean(dim=0).split([weight.numel() for weight in weights])
        barrier.wait()
        for weight, mean in zip(weights, means):
            weight.copy_(mean.view(weight.shape))


def _work(
    worker: int,
    training_task: TrainingTask,
    stage: Stage,
    work: Path,
    shared_weights: Tensor,
    barrier: Barrier,
) -> None:
    torch.set_num_threads(1)
    learner, progress = Learner(training_task), work / f"{stage.name}-progress.pt"
    if progress.exists():
        learner.load(progress)
    elif stage.after:
        learner.load(stage.after.checkpoint(work))
    losses = training_task.batches(learner.model, np.random.default_rng([learner.step, worker]))
    history = defaultdict(list)
    while learner.step < stage.until:
        named = losses()
        rate = np.interp(learner.step, [stage.after.until if stage.after else 0, stage.until], stage.rates)
        learner.learn(torch.stack(list(named.values())).sum(), float(rate))
        if stage.workers > 1 and learner.step % SHARE_WEIGHTS_EVERY == 0:
            learner.average_with_others(worker, shared_weights, barrier)
        for name, loss in named.items():
            history[name].append(loss.item())
        if worker == 0 and learner.step % SAVE_EVERY == 0:
            learner.save(progress)
            means = " ".join(f"{name} {np.mean(values):.4f}" for name, values in history.items())
            print(
                f"{stage.name} step {learner.step}: {means} ({time.process_time():.0f} s of CPU)", flush=True
            )
            history.clear()


def fit(training_task: TrainingTask, stage: Stage, work: Path) -> None:
    """Run what is left of a stage. Workers train apart on their own examples, and average their weights."""
    if stage.checkpoint(work).exists():
        return
    size = sum(weight.numel() for weight in training_task.model().parameters())
    shared_weights = torch.zeros(stage.workers, size).share_memory_()
    barrier = multiprocessing.get_context("spawn").Barrier(stage.workers)
    multiprocessing.spawn(_work, (training_task, stage, work, shared_weights, barrier), stage.workers)
    (work / f"{stage.name}-progress.pt").replace(stage.checkpoint(work))


def averaged_weights(checkpoint: Path) -> dict[str, Tensor]:
    """Load the running average of the weights from a checkpoint."""
    return torch.load(checkpoint)["average"]
