"""The two networks. Both take the patches of `inputs`, shaped (batch, time, 32, 16) at 25 a second."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vocalorg.methods.voiceprint.inputs import BANDS

OUTPUTS = 192
PATCH = 16
ROWS = BANDS // 4


def convolution(inputs: int, outputs: int, stride: tuple[int, int] = (1, 1), gain: float = 1.0) -> nn.Conv2d:
    """Make a 3 × 3 convolution with He initialisation, scaled by `gain`."""
    layer = nn.Conv2d(inputs, outputs, 3, stride, padding=1)
    nn.init.normal_(layer.weight, std=gain * (2 / (9 * inputs)) ** 0.5)
    return layer


def flatten(maps: Tensor) -> Tensor:
    """Reshape maps from (batch, channels, time, rows) to (batch, time, rows × channels)."""
    return maps.permute(0, 2, 3, 1).flatten(2)


class TimeBlock(nn.Module):
    """A residual block over time. Taps side by side in a matrix product are far faster than a convolution."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width)
        self.taps = nn.Linear(3 * width, width)
        self.out = nn.Linear(width, width)

    def forward(self, frames: Tensor) -> Tensor:
        gap = self.dilation
        middle = self.norm(frames)
        padded = functional.pad(middle, (0, 0, gap, gap))
        taps = torch.cat([padded[:, : -2 * gap], middle, padded[:, 2 * gap :]], dim=2)
        return frames + self.out(self.taps(taps).relu_())


class Separator(nn.Module):
    """Network 1, which finds where the voice is in time and in frequency."""

    def __init__(self, width: int = 256) -> None:
        super().__init__()
        self.stem = convolution(PATCH, 32)
        self.down = nn.ModuleList([convolution(32, 48, (1, 2)), convolution(48, 64, (2, 2))])
        self.enter = nn.Linear(64 * ROWS // 4, width)
        self.blocks = nn.Sequential(*(TimeBlock(width, dilation) for dilation in (1, 2, 4, 8, 1)))
        self.norm = nn.LayerNorm(width)
        self.activity = nn.Linear(width, 2)
        self.leave = nn.Linear(width, 2 * ROWS * 16)
        self.skip = nn.Conv2d(32, 16, 1)
        self.refine = convolution(16, 32)
        self.mask = nn.Conv2d(32, 8, 1)

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of activity and of the mask.

        Activity has shape (batch, frames / 4, 2): that a voice sounds, and that it is plain talk. The mask
        has shape (batch, frames, BANDS).
        """
        batch = patches.shape[0]
        fine = maps = self.stem(patches.permute(0, 3, 1, 2)).relu_()
        for layer in self.down:
            maps = layer(maps).relu_()
        frames = self.norm(self.blocks(self.enter(flatten(maps))))
        coarse = self.leave(frames).reshape(batch, -1, ROWS, 16).permute(0, 3, 1, 2)
        mask = self.mask(self.refine((coarse + self.skip(fine)).relu_()).relu_())
        mask = mask.permute(0, 2, 3, 1).reshape(batch, -1, ROWS, 2, 4).transpose(2, 3)
        return self.activity(frames), mask.reshape(batch, -1, BANDS)


class MapBlock(nn.Module):
    """A residual block over time and frequency. It starts near the identity, so it needs no normalisation."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = convolution(channels, channels)
        self.second = convolution(channels, channels, gain=0.3)

    def forward(self, maps: Tensor) -> Tensor:
        return (maps + self.second(self.first(maps).relu_())).relu_()


class Embedder(nn.Module):
    """Network 2, which tells whose voice it is. It pools by a weighted mean, so any span can be pooled."""

    def __init__(self, width: int = 256) -> None:
        super().__init__()
        self.maps = nn.Sequential(
            convolution(PATCH, 32),
            nn.ReLU(inplace=True),
            convolution(32, 64, (2, 2)),
            nn.ReLU(inplace=True),
            MapBlock(64),
            convolution(64, 96, (1, 2)),
            nn.ReLU(inplace=True),
        )
        self.enter = nn.Linear(96 * ROWS // 4, width)
        self.blocks = nn.Sequential(*(TimeBlock(width, dilation) for dilation in (1, 2)))
        self.norm = nn.LayerNorm(width)
        self.widen = nn.Linear(width, 1024)
        self.attention = nn.Linear(width, 1)
        self.project = nn.Linear(96 * ROWS // 4 + 1024, OUTPUTS, bias=False)
        self.centre = nn.BatchNorm1d(OUTPUTS, affine=False, momentum=0.02)

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        """Return, for every four frames, the features to be pooled and their weight from 0 to 1."""
        local = flatten(self.maps(patches.permute(0, 3, 1, 2)))
        frames = self.norm(self.blocks(self.enter(local)))
        return torch.cat([local, self.widen(frames).relu_()], dim=2), self.attention(frames).sigmoid()

    def embed(self, patches: Tensor) -> Tensor:
        """Pool each crop into one vector, giving shape (batch, OUTPUTS)."""
        features, weights = self(patches)
        pooled = (weights.transpose(1, 2) @ features)[:, 0] / (weights.sum(dim=1) + 1e-3)
        return self.centre(self.project(pooled).float())
