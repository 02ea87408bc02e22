"""What a method's encoder provides. Nothing outside `methods` asks which method is in use.

An encoder turns audio into timed *evidence*, and a passage of the evidence into a *voice*: bytes whose
meaning is the method's own. The method's other half, which compares voices, is a `Backend` of
`matching.space`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from vocalorg.arrays import Arrays, FloatArray
from vocalorg.timeline import Segment, Span

LEAST_SINGING = 2.0
"""A part needs this many seconds of singing."""


@dataclass(frozen=True)
class Analysis:
    """What an encoder learns from one pass over a recording."""

    segments: tuple[Segment, ...]
    """The sung, spoken and unsung stretches, in order. They cover the whole recording."""
    evidence: Arrays
    """It is kept for unsung stretches too, so that a person's correction needs no second decoding."""


@dataclass(frozen=True)
class Windows:
    """The voice from moment to moment, for finding where the singer changes."""

    times: FloatArray
    """The centre of each window in seconds, in order."""
    vectors: FloatArray
    """A unit row for each window."""
    weights: FloatArray
    """How clearly a voice is heard in each window, from 0 to 1."""


class Encoder(Protocol):
    """The half of a method that listens. Several threads may call it, and each call uses one core."""

    @property
    def name(self) -> str:
        """The method's name, as users give it."""

    @property
    def version(self) -> str:
        """Text for a file name that changes whenever evidence or voices would. It alone keys the cache."""

    def analyse(self, blocks: Iterable[FloatArray]) -> Analysis:
        """Read mono audio at `SAMPLE_RATE` to its end, without holding all of it."""

    def windows(self, evidence: Arrays) -> Windows | None:
        """Return the voice over time, or None if the method cannot follow it."""

    def voice(self, evidence: Arrays, *, sung: Sequence[Span], unsung: Sequence[Span]) -> bytes | None:
        """Model the voice in `sung`, or return None if there is too little. `unsung` is its accompaniment.

        All the voices from one recording's evidence have the same length.
        """

    def could_improve(self, voice: bytes) -> bool:
        """Whether analysing the recording again would give a better voice, though this one is still
        usable."""
