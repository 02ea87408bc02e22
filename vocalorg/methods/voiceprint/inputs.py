"""What the networks are fed. Training calls these same functions, on batches of crops.

Levels are relative to a sliding window, so loudness changes nothing and a clip looks the same
alone as inside a tape. Arrays are (..., frames, bands), with a whole number of `GROUP`s of frames.
"""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.features import band_power

WEIGHTS = Path(__file__).with_name("weights")
FFT_SIZE = 1024
HOP = 320
BANDS = 128
LOWEST_HZ = 50.0
FRAME_SECONDS = HOP / SAMPLE_RATE
GROUP = 8
"""Frames that share one sliding mean."""
REACH = 9
"""Groups on each side of the sliding window, which is thus as long as a training crop."""
VIEWS = (0.93, 1.07)
"""Network 2 hears a voice a little lower and a little higher, and errs differently on each."""

WINDOW = np.hanning(FFT_SIZE + 1)[:-1].astype(np.float32)
_SILENCE = 1e-16
"""Far below the quietest 24-bit signal; it only keeps digital silence from dividing by zero."""
_MIX_FLOOR = 1e-5
_VOICE_FLOOR = 1e-3
"""Relative to the mean power. What lies deeper in a masked voice is mostly accompaniment."""


@cache
def filters() -> FloatArray:
    return np.load(WEIGHTS / "mel-filters.npy")


def mel_power(blocks: Iterable[FloatArray]) -> Iterator[FloatArray]:
    return band_power(blocks, window=WINDOW, hop=HOP, filters=filters())


def _grouped(frames: FloatArray) -> FloatArray:
    return frames.reshape(*frames.shape[:-2], -1, GROUP, frames.shape[-1])


@lru_cache(maxsize=8)
def _averager(groups: int) -> FloatArray:
    near = abs(np.arange(groups) - np.arange(groups)[:, None]) <= REACH
    return (near / near.sum(axis=1, keepdims=True)).astype(np.float32)


def _sliding_mean(grouped: FloatArray) -> FloatArray:
    return (_averager(grouped.shape[-3]) @ grouped.mean(axis=-2))[..., None, :]


def _level(grouped: FloatArray) -> FloatArray:
    return _sliding_mean(grouped).mean(axis=-1, keepdims=True) + _SILENCE


def _log_ratio(grouped: FloatArray, level: FloatArray, floor: float) -> FloatArray:
    """Scaled to about unit spread."""
    ratio = grouped * (1 / level)
    ratio += floor
    np.log(ratio, out=ratio)
    ratio += 3
    ratio *= 0.4
    return ratio


def _patches(*planes: FloatArray) -> FloatArray:
    """Two frames by four bands of each plane side by side: (..., frames / 2, bands / 4, 8 × planes)."""
    lead = planes[0].shape[:-3]
    # Moving four bands as one 16-byte item is several times faster than moving each.
    rows = [plane.view(np.complex128).reshape(*lead, -1, 2, BANDS // 4) for plane in planes]
    return np.stack([row[..., n, :] for row in rows for n in (0, 1)], axis=-1).view(np.float32)


def separator_input(power: FloatArray) -> FloatArray:
    """The log spectrum, and how it differs from its recent mean."""
    grouped = _grouped(power)
    spectrum = _log_ratio(grouped, _level(grouped), _MIX_FLOOR)
    return _patches(spectrum, 1.5 * (spectrum - _sliding_mean(spectrum)))


def embedder_input(power: FloatArray, mask: FloatArray) -> FloatArray:
    """The voice's log spectrum, and the mask, which tells how far each band can be trusted."""
    voice = _grouped(power * mask * mask)
    return _patches(_log_ratio(voice, _level(voice), _VOICE_FLOOR), _grouped(3 * mask - 1))


@cache
def _stretchers() -> FloatArray:
    """For each view, the matrix that scales frequency."""
    centres = np.arange(len(filters())) @ filters() / filters().sum(axis=0)
    rows = [[np.interp(centres / view, centres, band) for band in np.eye(BANDS)] for view in VIEWS]
    return np.array(rows, np.float32)


def embedder_views(power: FloatArray, mask: FloatArray) -> FloatArray:
    """`embedder_input` for each of the `VIEWS` of one stretch of sound."""
    return embedder_input(power @ _stretchers(), mask @ _stretchers())
