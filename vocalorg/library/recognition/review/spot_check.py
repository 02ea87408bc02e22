"""Measuring the share of unheard names that are wrong, on a sample that is drawn at random."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import IntArray, positions
from vocalorg.library.recognition.review.assessment import Assessment
from vocalorg.library.recognition.voices import ruled_out

MEMO = "spot-check"
SIZE = 30
"""If none of this many names is wrong, the rate is below one in eight."""
CONFIDENCE = 0.95


@dataclass(frozen=True, kw_only=True)
class SpotCheck:
    """The state of the latest spot check."""

    drawn: int
    checked: int
    """The drawn names that a person has since confirmed, changed or rejected."""
    wrong: int

    @property
    def rate(self) -> float | None:
        """The share of the checked names that were wrong, or None until one has been checked."""
        return self.wrong / self.checked if self.checked else None

    @property
    def interval(self) -> tuple[float, float]:
        """The exact (Clopper-Pearson) 95% interval of the rate among all the names that could be drawn."""
        from scipy.special import betaincinv

        tail, right = (1 - CONFIDENCE) / 2, self.checked - self.wrong
        return (
            float(betaincinv(self.wrong, right + 1, tail)) if self.wrong else 0.0,
            float(betaincinv(self.wrong + 1, right, 1 - tail)) if right else 1.0,
        )

    @property
    def summary(self) -> str:
        """The result so far in a sentence."""
        if self.rate is None:
            return f"Spot check: none of the {self.drawn:,} drawn names has been checked yet."
        low, high = self.interval
        left = f" {self.drawn - self.checked:,} to go." if self.checked < self.drawn else ""
        return (
            f"Spot check: {self.wrong:,} of {self.checked:,} names wrong, or {self.rate:.0%} "
            f"({CONFIDENCE:.0%} interval: {low:.0%} to {high:.0%}).{left}"
        )


def draw(assessment: Assessment, size: int, rng: np.random.Generator) -> int:
    """Draw unheard names, keep them in the cache as the latest spot check, and return how many there are."""
    voices, states = assessment.voices, assessment.states
    rows = rng.permutation(np.flatnonzero(assessment.unheard & ~states.skipped))[:size]
    if len(rows):
        uids = [voices.snapshot.singers[key].uid for key in states.singers[rows].tolist()]
        voices.index.memos.save_memo(MEMO, {"keys": voices.index.keys[rows], "singers": np.array(uids)})
    return len(rows)


def judge(assessment: Assessment, successor: Callable[[str], str]) -> tuple[SpotCheck | None, IntArray]:
    """Return the latest spot check, and the rows that are still to be heard for it.

    `successor` gives the uid that a singer has now, after any merges.
    """
    voices = assessment.voices
    if not (memo := voices.index.memos.memo(MEMO)):
        return None, np.zeros(0, int)
    ids = {singer.uid: key for key, singer in voices.snapshot.singers.items()}
    verdicts, waiting = [], []
    for row, uid in zip(positions(memo["keys"], voices.index.keys).tolist(), memo["singers"].tolist()):
        if row < 0:
            continue  # a part that has gone, or been cut another way, no longer has a name to judge
        part, singer = voices.parts[row], ids.get(uid) or ids.get(successor(uid))
        has_name = any(name.singer == singer for name in part.names)
        if assessment.states.heard[row] or singer in ruled_out(part) or (singer is None and not has_name):
            verdicts.append(has_name)
        elif has_name and not assessment.states.skipped[row]:
            waiting.append(row)
    check = SpotCheck(drawn=len(verdicts) + len(waiting), checked=len(verdicts), wrong=verdicts.count(False))
    return check if check.drawn else None, np.array(waiting, int)
