"""The questions about one state of a library, in order."""

from collections.abc import Sequence
from functools import cached_property
from typing import overload

import numpy as np

from vocalorg.arrays import IntArray
from vocalorg.library.model.records import Part, Singer
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.recognition.review.assessment import Assessment
from vocalorg.library.recognition.review.questions import Only, Question, Remaining


class Queue(Sequence[Question]):
    """Questions, with the one that is most worth answering first. Each is made only when it is read."""

    def __init__(self, snapshot: Snapshot, assessment: Assessment | None, rows: IntArray, only: Only) -> None:
        self.snapshot, self.only = snapshot, only
        self._assessment, self._rows = assessment, rows
        self.remaining = assessment.remaining if assessment else Remaining()
        """What is left in the whole library, however the queue is narrowed."""

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, place: int) -> Question: ...

    @overload
    def __getitem__(self, place: slice) -> list[Question]: ...

    def __getitem__(self, place: int | slice) -> Question | list[Question]:
        if isinstance(place, slice):
            return [self[n] for n in range(len(self))[place]]
        return self._question(int(self._rows[place]))

    def about(self, part: Part) -> Question:
        """Return the question about one of `parts`."""
        assert self._assessment is not None
        return self._question(self._assessment.voices.index.rows[part.id])

    def _question(self, row: int) -> Question:
        assert self._assessment is not None
        return self._assessment.question(row, about_part=self.only in (Only.UNHEARD, Only.SPOT_CHECK))

    @cached_property
    def parts(self) -> list[Part]:
        """Each question's part."""
        return [*map(self.snapshot.parts.__getitem__, self._rows.tolist())]

    @cached_property
    def keys(self) -> IntArray:
        """The `PartId.packed` of each question's part."""
        return self._assessment.voices.index.keys[self._rows] if self._assessment else self._rows

    def sample(self, singer: Singer, question: Question) -> Part | None:
        """Return a known part of a singer to compare with the part in question, or None if there is none."""
        return self._assessment.sample_of(singer.id, other_than=question.part) if self._assessment else None


def first_of_each(rows: IntArray, groups: IntArray) -> IntArray:
    """Return, in their order, the rows that are the first of their group."""
    return rows[np.sort(np.unique(groups, return_index=True)[1])]
