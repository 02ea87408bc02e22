"""Asking the review queue's questions one after another, and storing the answers."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from vocalorg.engine import Lane
from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.loaded_audio import LoadedAudio, load_audio
from vocalorg.gui.naming import SELECTION_MENU
from vocalorg.gui.playback import Playback
from vocalorg.gui.review.view import CHOOSE, ReviewView
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.fields import NameField
from vocalorg.gui.widgets.prompts import ask_text, pop_up
from vocalorg.library import Control, Library, Only, Part, PartId, Question, Queue, Singer, SpotCheck, Topic

COMPARE = (Command.COMPARE_FIRST, Command.COMPARE_SECOND, Command.COMPARE_THIRD)
HEARD_SECONDS = 1.0
"""One of several selected parts counts as heard once this much of its clear singing has been played."""


class ReviewController(QObject):
    """Keeps the queue up to date, plays each question's part, and stores the person's answers.

    An answer changes the order and the candidates, so the next question waits for the new queue. An answer
    that comes before then is ignored: it would be about a part that nobody has heard.
    """

    counted = Signal(int)

    def __init__(self, view: ReviewView, session: Session, actions: Actions, playback: Playback) -> None:
        super().__init__(view)
        self._view, self._session, self._actions, self._playback = view, session, actions, playback
        self._clear()
        session.opened.connect(self._clear)
        session.grouped.connect(self._follow_grouping)
        session.decided.connect(self._request)
        session.replayed.connect(self._return_to_undone)
        session.changed.connect(view.show_why_empty)
        playback.moved.connect(self._note_heard)
        view.shown.connect(self._enter)
        view.hidden.connect(self._leave)
        view.filter.currentIndexChanged.connect(lambda: self._request(next_keys=[]))
        view.filter.activated.connect(lambda: view.queue.setFocus())
        view.queue.selection_changed.connect(self._ask)
        view.queue.opened.connect(playback.play)
        view.queue.menu_wanted.connect(lambda at: pop_up(view, actions, SELECTION_MENU, at))
        actions.bind(Command.YES, self._confirm, self._has_guess)
        actions.bind(Command.NO, self._reject, self._has_guess)
        actions.bind(Command.NAME, self._ask_name, self._current)
        actions.bind(Command.SOMEBODY_NEW, self._ask_name, self._current)
        actions.bind(Command.NO_SINGING, self._no_singing, self._current)
        actions.bind(Command.SKIP, self._skip, self._current)
        actions.bind(Command.COMPARE, lambda: self._compare(self._guess_place()), self._can_compare)
        for place, (choose, compare) in enumerate(zip(CHOOSE, COMPARE)):
            actions.bind(choose, partial(self._choose, place), partial(self._can_choose, place))
            actions.bind(compare, partial(self._compare, place), partial(self._can_compare, place))
        actions.bind(Command.NEXT_FILTER, self._next_filter, view.isVisible)
        actions.bind(Command.SPOT_CHECK, self._start_spot_check, self._has_unheard)

    def _clear(self) -> None:
        self._asked: Question | None = None
        self._samples: list[Part | None] = []
        self._heard: set[PartId] = set()
        self._given: list[tuple[str | None, list[int]]] = []
        """The undo label of each answer, and the keys of its parts."""
        self._storing = False
        self._next_keys: list[int] | None = None
        """Unless None, the coming queue starts afresh, at these parts if it has them or else at its top."""
        self._view.only = Only.ALL
        self._view.show_queue(None, None, steady=False)
        self.counted.emit(0)

    def _follow_grouping(self) -> None:
        queue = self._view.questions
        if (
            queue is None
            or queue.snapshot is not self._session.snapshot
            or queue.only is Only.UNNAMED_CLUSTERS
        ):
            self._request()

    def _request(self, *, next_keys: list[int] | None = None) -> None:
        """Have the queue made again on a worker."""
        if next_keys is not None:
            self._next_keys = next_keys
        if self._storing:
            return
        only, grouping = self._view.only, self._session.grouping

        def work(library: Library, _: Control) -> tuple[Queue, SpotCheck | None]:
            queue = library.review.queue(only, grouping=grouping)
            if queue:
                queue.about(queue.parts[0])  # so that the window's thread finds all the tables made
            return queue, library.review.spot_check()

        def failed(error: BaseException) -> None:
            self._next_keys = None
            self._session.engine.failed.emit(error)

        self._session.run(
            Lane.REVIEW,
            work,
            lambda made: self._take(*made),
            key="review",
            failed=failed,
            deferred=not self._view.isVisible(),
        )

    def _take(self, queue: Queue, check: SpotCheck | None) -> None:
        if self._storing:
            return
        view, next_keys, self._next_keys = self._view, self._next_keys, None
        left, was_empty = queue.remaining, not view.questions
        self.counted.emit(
            len(queue) if queue.only is Only.ALL else left.unheard + left.unnamed - left.skipped
        )
        view.show_queue(queue, check, steady=next_keys is None and view.isVisible())
        if view.isVisible():
            if next_keys is not None:
                self._asked = None
                view.queue.select(next_keys, quietly=True)
            if not view.queue.count_selected:
                view.queue.select_row(0, quietly=True)
            if view.queue.current != (self._asked and self._asked.part) or self._is_outdated():
                self._ask()
            if was_empty and queue and not self._is_typing():
                view.queue.setFocus()
            if next_keys is not None and not queue:
                self._playback.pause()
        self._actions.refresh()

    def _is_typing(self) -> bool:
        focused = self._view.window().focusWidget()
        return focused is not None and focused.isVisible() and focused.inherits("QLineEdit")

    def _is_outdated(self) -> bool:
        """Whether a singer on the keys has changed. If not, the keys keep their meaning."""
        singers = self._session.snapshot.singers
        offered = [candidate.singer for candidate in self._asked.candidates] if self._asked else []
        return any(singers.get(singer.id) != singer for singer in offered)

    def _enter(self) -> None:
        self._asked = None
        self._view.queue.select_row(0)

    def _leave(self) -> None:
        if self._asked and self._playback.audio and self._playback.audio.item == self._asked.part:
            self._playback.pause()
        self._request(next_keys=[])

    def _ask(self) -> None:
        view, queue, part = self._view, self._view.questions, self._view.queue.current
        if part and (self._asked is None or self._asked.part.id != part.id):
            self._playback.load(part, play=True)
        self._asked = asked = queue.about(part) if queue and part else None
        self._samples = []
        self._session.select(view.queue.selected, part)
        if not (queue and asked):
            return
        view.show_question(asked)

        def work(library: Library, _: Control) -> list[tuple[LoadedAudio | None, Part | None]]:
            parts = [asked.part, *(queue.sample(each.singer, asked) for each in asked.candidates)]
            return [(load_audio(library, part) if part else None, part) for part in parts]

        def done(loaded: list[tuple[LoadedAudio | None, Part | None]]) -> None:
            for card, (audio, part) in zip((view.voice, *view.candidates), loaded):
                card.player.show_audio(audio, part)
            self._samples = [part for _, part in loaded[1:]]
            self._playback.changed.emit()

        self._session.run(Lane.WAVEFORMS, work, done, key="cards", failed=lambda _: done([]))

    def _note_heard(self) -> None:
        playback, part = self._playback, self._asked.part if self._asked else None
        is_playing = part and playback.playing and playback.audio and playback.audio.item == part
        if part and is_playing and playback.time >= part.sample + HEARD_SECONDS:
            self._heard.add(part.id)

    def _current(self) -> Question | None:
        """Return the question on show, unless the person has gone on to choose something in another panel."""
        asked, focus = self._asked if self._view.isVisible() else None, self._session.focus
        return asked if asked and isinstance(focus, Part) and focus.id == asked.part.id else None

    def _has_guess(self) -> bool:
        """Whether a yes or a no has a meaning. Neither answers "Who is this?" of a single part."""
        asked = self._current()
        return asked is not None and (asked.topic is not Topic.UNKNOWN or len(self._session.selected) > 1)

    def _has_unheard(self) -> bool:
        return self._view.questions is not None and self._view.questions.remaining.unheard > 0

    def _can_choose(self, place: int) -> bool:
        # While a passage is selected in the waveform, the same keys mark it.
        asked = self._current()
        return asked is not None and place < len(asked.candidates) and not self._playback.passage

    def _guess_place(self) -> int:
        asked = self._asked
        return asked.candidates.index(asked.guess) if asked and asked.guess else 0

    def _can_compare(self, place: int | None = None) -> bool:
        place = self._guess_place() if place is None else place
        return self._view.isVisible() and any(self._samples[place : place + 1])

    def _compare(self, place: int) -> None:
        if self._asked and (sample := self._samples[place]):
            self._playback.play_samples([sample, self._asked.part])

    def _selected_questions(self) -> Callable[[], list[Question]] | None:
        """Return a function that makes the selected rows' questions, or None while an answer is under way."""
        queue, asked, parts = self._view.questions, self._asked, self._view.queue.selected
        if self._storing or self._next_keys is not None or not (queue and asked):
            return None
        return lambda: [asked if part.id == asked.part.id else queue.about(part) for part in parts]

    def _answer(
        self,
        say: Callable[[Library, list[Question]], object],
        questions: Callable[[], list[Question]] | None,
        *,
        stay: bool = False,
    ) -> None:
        """Store an answer, and go on to the best question or, with `stay`, ask about the same parts again."""
        if questions is None:
            return
        session = self._session

        def work(library: Library) -> list[int]:
            say(library, answered := questions())
            return [question.part.id.packed for question in answered]

        def done(keys: list[int]) -> None:
            self._storing = False
            self._given.append((session.snapshot.undo_label, keys))
            self._request(next_keys=keys if stay else [])

        def failed(error: BaseException) -> None:
            self._storing = False
            self._request()
            session.engine.failed.emit(error)

        self._storing = True
        session.decide(work, done, failed=failed)

    def _return_to_undone(self) -> None:
        if self._given and self._given[-1][0] == self._session.snapshot.redo_label:
            self._request(next_keys=self._given.pop()[1])

    def _confirm(self) -> None:
        heard = set(self._heard)
        self._answer(
            lambda library, asked: library.review.confirm(asked, heard=heard), self._selected_questions()
        )

    def _reject(self) -> None:
        self._answer(
            lambda library, asked: library.review.reject(asked), self._selected_questions(), stay=True
        )

    def _no_singing(self) -> None:
        self._answer(lambda library, asked: library.review.no_singing(asked), self._selected_questions())

    def _skip(self) -> None:
        self._answer(lambda library, asked: library.review.skip(asked), self._selected_questions())

    def _name(self, singer: Singer | str | None, questions: Callable[[], list[Question]] | None) -> None:
        heard = set(self._heard)
        self._answer(lambda library, asked: library.review.name(asked, singer, heard=heard), questions)

    def _choose(self, place: int) -> None:
        if not (asked := self._asked):
            return
        is_single = len(self._session.selected) == 1
        if is_single and asked.topic is Topic.SAME_SINGER:
            self._confirm()
        else:
            self._name(asked.candidates[place].singer, self._selected_questions())

    def _ask_name(self) -> None:
        session, questions = self._session, self._selected_questions()
        if not (questions and self._asked):
            return
        what = f"“{words.part_title(session.snapshot, self._asked.part)}”"
        what = what if len(session.selected) == 1 else f"these {len(session.selected):,} parts"
        field = NameField(session.names, session.names_spelled)
        field.allow_empty = True
        text = f"Who sings in {what}?\n\nLeave it empty for a new voice whose name you do not know."
        ask_text(self._view, text, field, "Name", lambda typed: self._name(typed.strip() or None, questions))

    def _next_filter(self) -> None:
        choice = self._view.filter
        choice.setCurrentIndex((choice.currentIndex() + 1) % choice.count())

    def _start_spot_check(self) -> None:
        def done(_: int) -> None:
            self._view.only = Only.SPOT_CHECK
            self._request(next_keys=[])
            self._actions[Command.REVIEW_TAB].trigger()

        self._session.run(Lane.REVIEW, lambda library, _: library.review.start_spot_check(), done)
