"""The report's figures as positions on a page. The template draws them as SVG."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from vocalorg.evaluation.evaluating import SingerTests
from vocalorg.evaluation.wording import percent

WIDTH, HEIGHT = 520, 330
LEFT, RIGHT, TOP, BOTTOM = 58, 500, 22, 278
DET_TICKS = (0.001, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8)
DET_POINTS = 300

Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    """One axis of a chart, with its range and its ticks."""

    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    warp: Callable[[float], float] = float

    def share(self, value: float) -> float:
        """How far along it a value lies. One beyond its ends stays on the edge."""
        low, high = self.warp(self.low), self.warp(self.high)
        return (self.warp(min(max(value, self.low), self.high)) - low) / (high - low)


@dataclass(frozen=True)
class Series:
    """A named line or set of marks in a chart."""

    name: str
    style: str
    """CSS classes: "first" or "second" for the colour, and perhaps "dashed"; or "guide"."""
    points: Sequence[Point]


@dataclass(frozen=True)
class Chart:
    """All that the report needs to draw one chart."""

    description: str
    x: Axis
    y: Axis
    lines: Sequence[Series] = ()
    marks: Sequence[Series] = ()
    """Single points that are named in the legend."""
    bars: Sequence[tuple[Point, str]] = ()

    def across(self, value: float) -> float:
        return round(LEFT + self.x.share(value) * (RIGHT - LEFT), 1)

    def down(self, value: float) -> float:
        return round(BOTTOM - self.y.share(value) * (BOTTOM - TOP), 1)

    def path(self, points: Iterable[Point]) -> str:
        return " ".join(dict.fromkeys(f"{self.across(x)},{self.down(y)}" for x, y in points))


def _shares(title: str) -> Axis:
    return Axis(title, 0, 1, [(n / 5, f"{n / 5:.0%}") for n in range(6)])


def _counts(title: str, most: int) -> Axis:
    steps = (factor * 10**power for power in range(9) for factor in (1, 2, 5))
    step = next(step for step in steps if most / step <= 8)
    high = math.ceil(most / step) * step
    return Axis(title, 0, high, [(n, str(n)) for n in range(0, high + 1, step)])


def identification_chart(tests: SingerTests) -> Chart:
    shares = {f"{length} s": share for length, share in tests.identification.by_clip.items()}
    shares["Whole"] = tests.identification.identified
    lengths = Axis("Length of clip", -0.6, len(shares) - 0.4, list(enumerate(shares)))
    bars = [((n, share.value or 0.0), percent(share.value)) for n, share in enumerate(shares.values())]
    chance = [(x, 1 / tests.singers) for x in (lengths.low, lengths.high)]
    guide = Series(f"Guessing: {percent(1 / tests.singers)}", "guide", chance)
    return Chart("Right singer by length of clip", lengths, _shares("Right singer"), [guide], bars=bars)


def purity_chart(tests: SingerTests) -> Chart:
    found = tests.clustering
    counts = _counts("Number of clusters", max(*found.curve, found.auto_count))
    marks = [
        Series(f"One per singer: {percent(found.purity)}", "first", [(tests.singers, found.purity)]),
        Series(
            f"Chosen unaided: {percent(found.auto_purity)}", "second", [(found.auto_count, found.auto_purity)]
        ),
    ]
    line = Series("", "first", list(found.curve.items()))
    return Chart("Purity by number of clusters", counts, _shares("Purity"), [line], marks)


def retrieval_chart(tests: SingerTests) -> Chart:
    refined, plain = tests.retrieval.with_feedback, tests.retrieval.without_feedback
    lines = [
        Series(name, style, list(enumerate(values, 1)))
        for name, style, values in [
            ("Precision", "first", refined.precision),
            ("without feedback", "first dashed", plain.precision),
            ("Recall", "second", refined.recall),
            ("without feedback", "second dashed", plain.recall),
        ]
    ]
    lengths = _counts("Recordings shown", len(refined.precision))
    return Chart("Precision and recall by length of list", lengths, _shares("Share"), lines)


def det_chart(tests: SingerTests) -> Chart:
    """Both axes are normal deviates, on which the curve is nearly straight."""
    found, ticks = tests.verification, [(tick, f"{100 * tick:g}%") for tick in DET_TICKS]
    x, y = (
        Axis(title, DET_TICKS[0], DET_TICKS[-1], ticks, NormalDist().inv_cdf)
        for title in ("False alarms", "Misses")
    )
    # Only the staircase's corners shape it.
    steps = np.flatnonzero(np.diff(found.misses))
    corners = np.unique(np.r_[0, steps, steps + 1, len(found.misses) - 1])
    kept = corners[np.unique(np.linspace(0, len(corners) - 1, DET_POINTS).round().astype(int))]
    lines = [
        Series("", "guide", [(x.low, y.low), (x.high, y.high)]),
        Series("", "first", list(zip(found.false_alarms[kept].tolist(), found.misses[kept].tolist()))),
    ]
    marks = [
        Series(f"Equal errors: {percent(found.eer)}", "first", [(found.eer, found.eer)]),
        Series("Default threshold", "second", [(found.false_alarm.value or 0.0, found.miss.value or 0.0)]),
    ]
    return Chart("Misses against false alarms", x, y, lines, marks)
