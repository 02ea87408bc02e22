"""The queue of suggestions. An answer leaves it at once, without waiting for the library."""

from math import inf

import numpy as np
from PySide6.QtCore import QObject, Signal

from vocalorg.arrays import IntArray
from vocalorg.engine import Lane
from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.loaded_audio import LoadedAudio, load_audio
from vocalorg.gui.naming import SELECTION_MENU
from vocalorg.gui.playback import Playback
from vocalorg.gui.review.view import ReviewView
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.fields import NameField
from vocalorg.gui.widgets.prompts import ask_text, pop_up
from vocalorg.library import Control, Grouping, Library, Part, Singer, Snapshot, State, Suggestion


def known_part(snapshot: Snapshot, asked: Suggestion) -> Part | None:
    """The best evidence of a singer's voice: a part that a person heard, with much singing."""
    parts = [
        part
        for recording in snapshot.performances_by_singer.get(asked.singer.id, ())
        for part in recording.parts
        if [name.singer for name in part.names] == [asked.singer.id] and part.id != asked.part.id
    ]
    return max(parts, key=lambda part: (part.names[0].state is State.CONFIRMED, part.sung), default=None)


class ReviewController(QObject):
    """Keeps the queue of suggestions up to date, and stores the person's answers."""

    counted = Signal(int)

    def __init__(self, view: ReviewView, session: Session, actions: Actions, playback: Playback) -> None:
        super().__init__(view)
        self._view, self._session, self._playback = view, session, playback
        self._queue: tuple[Suggestion, ...] = ()
        self._keys: IntArray = np.zeros(0, int)
        self._answered: dict[int, float] = {}
        """For each part that was answered, the revision from which a grouping knows it."""
        self._given: list[int] = []
        self._returning = False
        self._asked: tuple[int, int] | None = None
        session.opened.connect(self._clear)
        session.grouped.connect(self._prepare)
        session.replayed.connect(lambda: setattr(self, "_returning", True))
        view.shown.connect(self._enter)
        view.queue.selection_changed.connect(self._ask)
        view.queue.opened.connect(playback.play)
        view.queue.menu_wanted.connect(lambda at: pop_up(view, actions, SELECTION_MENU, at))
        actions.bind(Command.YES, lambda: self._answer(self._current(), yes=True), self._current)
        actions.bind(Command.NO, lambda: self._answer(self._current(), yes=False), self._current)
        actions.bind(Command.NAME, self._other_name, self._current)
        actions.bind(Command.SKIP, self._skip, self._current)
        actions.bind(Command.COMPARE, self._compare, lambda: view.isVisible() and view.known.player.audio)

    def _current(self) -> Suggestion | None:
        """Unless the person has gone on to choose something in another panel."""
        asked = self._view.queue.current if self._view.isVisible() else None
        focus = self._session.focus
        return asked if asked and isinstance(focus, Part) and focus.id == asked.part.id else None

    def _clear(self) -> None:
        self._answered, self._given = {}, []
        self._take(None, np.zeros(0, int))

    def _prepare(self) -> None:
        if grouping := self._session.grouping:
            self._session.run(
                Lane.LISTS,
                lambda *_: np.array([asked.part.id.packed for asked in grouping.review], np.int64),
                lambda keys: self._take(grouping, keys),
                key="review",
            )

    def _take(self, grouping: Grouping | None, keys: IntArray) -> None:
        self._queue, self._keys = grouping.review if grouping else (), keys
        revision = grouping.snapshot.revision if grouping else inf
        self._answered = {key: known for key, known in self._answered.items() if known > revision}
        back = [key for key in self._given[-20:] if key not in self._answered and key in keys]
        if self._returning and back and self._view.isVisible():  # an undone answer is asked again at once
            self._given = [key for key in self._given if key not in back]
            self._show(steady=False)
            self._view.queue.select(back[:1])
        else:
            self._show(steady=self._view.isVisible())
        self._returning &= revision < self._session.snapshot.revision

    def _enter(self) -> None:
        self._show(steady=False)
        self._view.queue.select_row(0)

    def _show(self, *, steady: bool) -> None:
        view, still_open = self._view, np.flatnonzero(~np.isin(self._keys, list(self._answered)))
        self.counted.emit(len(still_open))
        if not view.isVisible():
            return
        place = view.queue.currentIndex().row()
        view.queue.show_rows(self._queue, self._keys, order=still_open, steady=steady)
        view.pages.setCurrentIndex(int(len(still_open) > 0))
        if any(singer.name for singer in self._session.snapshot.singers.values()):
            gap = words.left_out(self._session.snapshot)
            view.empty.title.setText("Nothing to review so far" if gap else "Nothing left to review")
            view.empty.advice.setText(
                gap or "New suggestions appear as you name clusters and add recordings."
            )
        else:
            view.empty.title.setText("No suggestions yet")
            view.empty.advice.setText(
                "Name a cluster first. Recordings that sound like it then wait here for a yes or no."
            )
        asked = view.queue.current
        if asked is None and (len(still_open) or self._asked):
            view.queue.select_row(place)
            if (
                not self._asked
                or not view.window().focusWidget()
                or not view.window().focusWidget().isVisible()
            ):
                view.queue.setFocus()
        elif asked and (asked.part.id.packed, asked.singer.id) != self._asked:
            self._ask()

    def _ask(self) -> None:
        view, asked, snapshot = self._view, self._view.queue.current, self._session.snapshot
        self._session.select([asked.part] if asked else [])
        self._asked = (asked.part.id.packed, asked.singer.id) if asked else None
        if asked is None:
            return
        view.question.setText(f"Is this {asked.singer.label}?")
        view.reason.setText(f"{asked.reason} · {words.STRENGTHS[asked.strength].lower()} match")
        view.candidate.title.setText(words.part_title(snapshot, asked.part))

        def work(library: Library, _: Control) -> list[tuple[LoadedAudio | None, Part | None]]:
            parts = asked.part, known_part(snapshot, asked)
            return [(load_audio(library, part) if part else None, part) for part in parts]

        def done(cards: list[tuple[LoadedAudio | None, Part | None]]) -> None:
            for card, (audio, part) in zip((view.candidate, view.known), cards):
                card.player.show_audio(audio, part)
                card.title.setText(
                    words.part_title(snapshot, part) if part else "No other part has this name"
                )
            self._playback.changed.emit()

        self._session.run(Lane.WAVEFORMS, work, done, key="cards", failed=lambda _: done([(None, None)] * 2))

    def _answer(self, asked: Suggestion | None, *, yes: bool, singer: Singer | str | None = None) -> None:
        if asked is None:
            return
        key, part = asked.part.id.packed, asked.part

        def work(library: Library) -> int:
            return library.name(part, singer or asked.singer) if yes else library.reject(part, asked.singer)

        def done(_: int) -> None:
            self._answered[key] = self._session.snapshot.revision

        def failed(error: BaseException) -> None:
            self._answered.pop(key, None)
            self._show(steady=True)
            self._session.engine.failed.emit(error)

        self._answered[key] = inf
        self._given.append(key)
        self._session.decide(work, done, failed=failed)
        self._show(steady=True)

    def _other_name(self) -> None:
        if asked := self._current():
            question = f"Who sings in “{words.part_title(self._session.snapshot, asked.part)}”?"
            field = NameField(self._session.names, self._session.names_spelled)
            ask_text(
                self._view, question, field, "Name", lambda typed: self._answer(asked, yes=True, singer=typed)
            )

    def _skip(self) -> None:
        queue = self._view.queue
        queue.select_row((queue.currentIndex().row() + 1) % len(queue))

    def _compare(self) -> None:
        if (asked := self._view.queue.current) and (known := self._view.known.player.audio):
            self._playback.play_samples([known.item, asked.part])
