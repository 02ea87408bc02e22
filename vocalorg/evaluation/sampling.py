"""Choosing what to test, so that the work is bounded however large the library."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

from vocalorg.evaluation.truth import Example

MOST_SINGERS = 100
MOST_RECORDINGS = 1000
"""Every recording is compared with every other. A thousand measure a share to about three points."""

T = TypeVar("T")


def some(items: Sequence[T], most: int) -> list[T]:
    """A random choice, in the order given, and the same every time."""
    chosen = random.Random(len(items)).sample(range(len(items)), min(most, len(items)))
    return [items[n] for n in sorted(chosen)]


def by_singer(examples: Sequence[Example]) -> list[list[Example]]:
    """Of singers with two or more: one to learn from, and one to test."""
    groups = defaultdict(list)
    for example in examples:
        groups[example.singer].append(example)
    return [group for group in groups.values() if len(group) > 1]


def sample(groups: Sequence[Sequence[Example]]) -> list[list[Example]]:
    """Random singers, and of each as many random recordings as an equal limit for all allows."""
    groups = some(groups, MOST_SINGERS)
    limits = range(2, MOST_RECORDINGS + 1)
    limit = max(n for n in limits if sum(min(n, len(group)) for group in groups) <= MOST_RECORDINGS)
    return [some(group, limit) for group in groups]
