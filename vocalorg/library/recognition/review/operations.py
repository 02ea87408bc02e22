"""Making the queue, and turning a person's answers into decisions. Each answer is one undo step."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from vocalorg.arrays import IntArray, positions
from vocalorg.errors import VocalorgError
from vocalorg.library.decisions import naming
from vocalorg.library.decisions.corrections import Corrections
from vocalorg.library.decisions.edit import Edit
from vocalorg.library.decisions.history import History
from vocalorg.library.decisions.singers import merge
from vocalorg.library.decisions.unheard import name_unheard
from vocalorg.library.model.records import Kind, Part, PartId, Singer, State
from vocalorg.library.recognition.clusters.operations import Clusters
from vocalorg.library.recognition.results import Grouping
from vocalorg.library.recognition.review import spot_check
from vocalorg.library.recognition.review.assessment import Assessment, Assessor
from vocalorg.library.recognition.review.part_states import is_skipped
from vocalorg.library.recognition.review.questions import Only, Question, Topic
from vocalorg.library.recognition.review.queue import Queue, first_of_each
from vocalorg.library.recognition.review.spot_check import SpotCheck
from vocalorg.library.recognition.voices import VoiceKeeper
from vocalorg.library.storage.store import Store
from vocalorg.timeline import SegmentKind
from vocalorg.wording import counted

Questions = Question | Sequence[Question]


class Review:
    """The queue of what is most worth hearing, and the answers to it.

    One question that is answered by itself has been heard. Of several, only those whose parts' ids are given
    in `heard` are confirmed, and the others get their name as `accepted`.
    """

    def __init__(
        self,
        store: Store,
        history: History,
        keeper: VoiceKeeper,
        *,
        assessor: Assessor,
        clusters: Clusters,
        corrections: Corrections,
    ) -> None:
        self._store, self._history, self._keeper = store, history, keeper
        self._assessor, self._clusters, self._corrections = assessor, clusters, corrections

    def queue(self, only: Only = Only.ALL, *, grouping: Grouping | None = None) -> Queue:
        """Return the open questions. `Only.UNNAMED_CLUSTERS` goes by `grouping`, or else clusters anew."""
        only, voices = Only(only), self._keeper.current()
        if not voices.parts:
            return Queue(voices.snapshot, None, np.zeros(0, int), only)
        assessment = self._assessor.assess(voices)
        return Queue(voices.snapshot, assessment, self._rows(assessment, only, grouping), only)

    def _rows(self, assessment: Assessment, only: Only, grouping: Grouping | None) -> IntArray:
        rows = assessment.order
        rows = rows[assessment.states.skipped[rows] == (only is Only.SKIPPED)]
        match only:
            case Only.UNHEARD:
                return rows[assessment.unheard[rows]]
            case Only.UNNAMED:
                return rows[assessment.unnamed[rows]]
            case Only.UNNAMED_CLUSTERS:
                numbers = _unnamed_cluster_numbers(assessment, grouping or self._clusters.find())
                rows = rows[numbers[rows] > 0]
                return first_of_each(rows, numbers[rows])
            case Only.SPOT_CHECK:
                return spot_check.judge(assessment, self._successor)[1]
        return rows

    def confirm(self, questions: Questions, *, heard: Collection[PartId] = ()) -> int:
        """Say yes to each question's guess, and return how many parts changed.

        A yes to "the same singer?" merges the two, and is taken only if that question's part was heard.
        """
        asked, heard = _with_heard(questions, heard)
        by_singer: dict[Singer, list[Part]] = defaultdict(list)
        changed = 0
        with self._history.edit() as edit:
            for question in asked:
                if question.topic is Topic.UNHEARD:
                    if question.part.id in heard:
                        changed += _confirm_names(edit, question)
                elif question.guess and question.topic is not Topic.SAME_SINGER:
                    by_singer[question.guess.singer].append(question.part)
            changed += sum(_give(edit, parts, edit.singer(key), heard) for key, parts in by_singer.items())
            guessed = {question.guess.singer.label for question in asked if question.guess}
            whom = f" as “{guessed.pop()}”" if len(guessed) == 1 else ""
            verb = "Confirm" if all(question.part.id in heard for question in asked) else "Accept"
            edit.label = f"{verb} {counted(changed, 'part')}{whom}"
            merged: set[int] = set()
            for question in asked:
                if question.topic is Topic.SAME_SINGER and question.guess and question.part.id in heard:
                    one, other = edit.singer(question.present[0]), edit.singer(question.guess.singer)
                    if merged.isdisjoint((one.id, other.id)):  # a chain of merges is asked about again
                        merged |= {one.id, other.id}
                        merge(edit, one, other)
                        changed += 1
                        if len(asked) == 1:
                            edit.label = f"Merge “{one.label}” with “{other.label}”"
        return changed

    def name(
        self, questions: Questions, singer: Singer | str | None, *, heard: Collection[PartId] = ()
    ) -> int:
        """Give the parts a singer, or with None a new one who has no name yet. Return how many changed."""
        asked, heard = _with_heard(questions, heard)
        if not asked:
            return 0
        with self._history.edit() as edit:
            singer = edit.new_singer(None) if singer is None else edit.singer(singer)
            changed = _give(edit, [question.part for question in asked], singer, heard)
            edit.label = f"Name {counted(changed, 'part')} “{singer.label}”"
        return changed

    def reject(self, questions: Questions) -> int:
        """Say no to each question's guess. A part that is left with no name is asked about again."""
        by_singer: dict[Singer, list[Part]] = defaultdict(list)
        for question in _several(questions):
            if question.guess:
                by_singer[question.guess.singer].append(question.part)
        with self._history.edit() as edit:
            changed = sum(naming.reject(edit, parts, edit.singer(key)) for key, parts in by_singer.items())
            whom = f"“{next(iter(by_singer)).label}”" if len(by_singer) == 1 else "the guessed singer"
            edit.label = f"Say that {whom} is not in {counted(changed, 'part')}"
        return changed

    def no_singing(self, questions: Questions) -> None:
        """Mark the parts as not sung. They cease to be parts, and lose the names of their clusters."""
        parts = [question.part for question in _several(questions)]
        with self._history.edit() as edit:
            self._corrections.mark_in(edit, parts, SegmentKind.NON_VOCAL)
            naming.withdraw(edit, parts, lambda decision: decision.value == State.ACCEPTED)
            edit.label = f"Mark {counted(len(parts), 'part')} as not sung"

    def skip(self, questions: Questions) -> int:
        """Pass over the parts for good. `Only.SKIPPED` still lists them. Return how many changed."""
        with self._history.edit() as edit:
            parts = [question.part for question in _several(questions)]
            parts = [part for part in parts if not is_skipped(part, edit.recording(part.recording))]
            for part in parts:
                edit.decide(part, Kind.SKIP)
            edit.label = f"Skip {counted(len(parts), 'part')}"
        return len(parts)

    def start_spot_check(self, size: int = spot_check.SIZE, *, seed: int | None = None) -> int:
        """Draw unheard names at random for `Only.SPOT_CHECK` to ask about, and return how many were drawn."""
        if size < 1:
            raise VocalorgError("A spot check needs at least one name.")
        voices, rng = self._keeper.current(), np.random.default_rng(seed)
        if not voices.parts or not (drawn := spot_check.draw(self._assessor.assess(voices), size, rng)):
            raise VocalorgError("There are no unheard names to check. Name a cluster or import names first.")
        return drawn

    def spot_check(self) -> SpotCheck | None:
        """Return how the latest spot check stands, or None if there has been none."""
        voices = self._keeper.current()
        return spot_check.judge(self._assessor.assess(voices), self._successor)[0] if voices.parts else None

    def _successor(self, uid: str) -> str:
        """Return the uid of the singer into whom one was last merged, or else their own."""
        seen, query = {uid}, "SELECT successor FROM former_singers WHERE uid = ? AND successor IS NOT NULL"
        with self._store.catalogue.reading() as db:
            while (row := db.execute(query, (uid,)).fetchone()) and row[0] not in seen:
                seen.add(uid := row[0])
        return uid


def _several(questions: Questions) -> Sequence[Question]:
    return [questions] if isinstance(questions, Question) else questions


def _with_heard(questions: Questions, heard: Iterable[PartId]) -> tuple[list[Question], set[PartId]]:
    asked = list(_several(questions))
    return asked, {asked[0].part.id} if len(asked) == 1 else set(heard)


def _give(edit: Edit, parts: Sequence[Part], singer: Singer, heard: Collection[PartId]) -> int:
    confirmed = naming.name(edit, [part for part in parts if part.id in heard], singer)
    return confirmed + name_unheard(edit, [part for part in parts if part.id not in heard], singer)


def _confirm_names(edit: Edit, question: Question) -> bool:
    """Confirm all the names of a part, so that a duet keeps both, and return whether any changed."""
    is_duet = len(question.present) > 1
    changes = [naming.name(edit, [question.part], edit.singer(one), also=is_duet) for one in question.present]
    return any(changes)


def _unnamed_cluster_numbers(assessment: Assessment, grouping: Grouping) -> IntArray:
    """Return each part's cluster number, or 0 unless that cluster still has no heard part and no name."""
    numbers = np.r_[grouping.numbers, 0][positions(assessment.voices.index.keys, grouping.keys)]
    return np.where(np.isin(numbers, numbers[~assessment.unnamed]), 0, numbers)
