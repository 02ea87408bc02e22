"""Reading a passage of one channel or of the mix, perhaps through a filter such as the voice alone."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import inf

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.downmix import Downmix, only_channel
from vocalorg.audio.readers.chunks import Chunk
from vocalorg.audio.sound import Sound, resampled

MARGIN = 2.0
"""A filter also hears this many seconds on each side of a passage, so that its ends sound no worse."""


@dataclass(frozen=True, slots=True)
class Filter:
    """A change to the sound, made on its mono mix at `SAMPLE_RATE`."""

    apply: Callable[[Iterable[FloatArray]], Iterator[FloatArray]]
    """Turns a stream of samples into another of the same length."""
    speed: float = 1.0
    """How many times faster than the file the filter must hear it, for it to sound right."""


def passage_chunks(
    sound: Sound, start: float, end: float, *, only: int = 0, through: Filter | None = None
) -> Iterator[Chunk]:
    """Yield a passage on the file's own timeline: all its channels, or `only` one, counting from 1."""
    start = max(start, 0.0)
    if through is None:
        yield from only_channel(sound.chunks(start, end), only)
        return
    rate, lead = round(SAMPLE_RATE / through.speed), min(start, MARGIN)
    mono = map(Downmix(), only_channel(sound.chunks(start - lead, end + MARGIN), only))
    # Counted in samples from the start of the passage.
    position, length = -round(lead * rate), round((end - start) * rate) if end < inf else inf
    for block in through.apply(block[:, 0] for block in resampled(mono, rate)):
        first, last = max(-position, 0), int(min(len(block), length - position))
        if first < last:
            yield Chunk(start + (position + first) / rate, rate, block[np.newaxis, first:last])
        position += len(block)
