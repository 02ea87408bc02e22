"""The loop that trains either network: Muon, averaged weights, checkpoints."""

import copy
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

WARM_UP = 100
SAVE_EVERY = 100
AVERAGE_OVER = 300

Losses = Callable[[], dict[str, Tensor]]
"""Draws a batch and returns its named losses, which are summed."""


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps towards the nearest orthogonal matrix, with Keller Jordan's coefficients."""
    tall = matrix.shape[0] > matrix.shape[1]
    result = (matrix.T if tall else matrix).bfloat16().contiguous()
    result = result / (result.norm() + 1e-7)
    for _ in range(4):
        gram = result @ result.T
        result = torch.addmm(result, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), result, beta=3.4445)
    return result.T if tall else result


class Muon(torch.optim.Optimizer):
    """Orthogonalised momentum, scaled to the size of Adam's steps. torch's own takes no convolutions."""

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


def fit(
    model: nn.Module,
    batches: Callable[[np.random.Generator], Losses],
    checkpoint: Path,
    *,
    until: int,
    cooling: int,
    rate: float,
    decay: float,
) -> None:
    """Train up to step `until`, from the checkpoint if there is one.

    The rate is constant but for the last `cooling` steps, so that a run can go on in stages.
    """
    model.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    layers = [layer for layer in model.modules() if isinstance(layer, nn.Linear | nn.Conv2d)]
    matrices = [layer.weight for layer in layers if len(layer.weight) >= 16]
    others = [weight for weight in model.parameters() if all(weight is not matrix for matrix in matrices)]
    optimisers = [Muon(matrices, decay=decay), torch.optim.AdamW(others, betas=(0.9, 0.98), fused=True)]
    average = copy.deepcopy(model)
    parts = {"model": model, "average": average, "muon": optimisers[0], "adam": optimisers[1]}
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    if done >= until:
        return
    losses = batches(np.random.default_rng(done))
    history = defaultdict(list)
    for step in range(done + 1, until + 1):
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(1, step / WARM_UP, (until - step + 1) / max(1, cooling))
        named = losses()
        model.zero_grad()
        torch.stack(list(named.values())).sum().backward()
        if nn.utils.clip_grad_norm_(model.parameters(), 5.0).isfinite():
            for optimiser in optimisers:
                optimiser.step()
        with torch.no_grad():
            for kept, current in zip(average.state_dict().values(), model.state_dict().values()):
                if kept.is_floating_point():
                    kept.lerp_(current, max(1 / AVERAGE_OVER, 8 / (step + 7)))
        for name, loss in named.items():
            history[name].append(loss.item())
        if step % SAVE_EVERY == 0 or step == until:
            partial = checkpoint.with_suffix(".partial")
            torch.save({"step": step} | {name: part.state_dict() for name, part in parts.items()}, partial)
            partial.replace(checkpoint)
            means = " ".join(f"{name} {np.mean(values):.4f}" for name, values in history.items())
            print(f"{checkpoint.stem} step {step}: {means} ({time.process_time():.0f} s of CPU)", flush=True)
            history.clear()


def averaged_weights(checkpoint: Path) -> dict[str, Tensor]:
    return torch.load(checkpoint)["average"]
