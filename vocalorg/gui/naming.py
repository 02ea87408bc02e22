"""The commands that apply to the selected recordings or parts, in whichever view they were selected."""

import os
from collections.abc import Sequence

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.selection import Selectable, parts_of, passages_of, path_of, recording_of, recordings_of
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.basics import escape_mnemonics
from vocalorg.gui.widgets.fields import NameField, TextField
from vocalorg.gui.widgets.prompts import ask, ask_text
from vocalorg.library import Library, Part, Recording
from vocalorg.library.analysis.attribution import one_voice
from vocalorg.wording import counted

SELECTION_MENU = (
    Command.PLAY,
    Command.FIND_THIS,
    None,
    Command.NAME,
    Command.NAME_ALSO,
    Command.YES,
    Command.NO,
    Command.UNNAME,
    Command.ADOPT_TAGS,
    None,
    Command.NOT_A_COPY,
    Command.IDENTIFIER,
    Command.EXPORT,
    Command.REVEAL,
    None,
    Command.FORGET_RECORDINGS,
)


class NamingController(QObject):
    """Names, answers, clears and forgets the selected recordings or parts, and carries out undo and redo."""

    def __init__(self, window: QWidget, session: Session, actions: Actions) -> None:
        super().__init__(window)
        self._window, self._session, self._actions = window, session, actions
        session.changed.connect(self._show_steps)
        actions.bind(Command.UNDO, lambda: self._replay(backwards=True), lambda: session.snapshot.undo_label)
        actions.bind(Command.REDO, lambda: self._replay(backwards=False), lambda: session.snapshot.redo_label)
        actions.bind(Command.NAME, lambda: self.ask_name(session.selected), self._any)
        actions.bind(Command.NAME_ALSO, lambda: self.ask_name(session.selected, also=True), self._named)
        actions.bind(Command.YES, lambda: self._answer(yes=True), self._suggested)
        actions.bind(Command.NO, lambda: self._answer(yes=False), self._suggested)
        actions.bind(Command.UNNAME, self._unname, self._named)
        actions.bind(
            Command.NOT_A_COPY,
            self._not_a_copy,
            lambda: (r := self._one()) and r.id in session.snapshot.performances,
        )
        actions.bind(Command.IDENTIFIER, self._identify, self._one)
        actions.bind(Command.REVEAL, self._reveal, lambda: path_of(session.snapshot, session.focus))
        actions.bind(Command.FORGET_RECORDINGS, self._forget, self._any)

    def _one(self) -> Recording | None:
        return (
            recording_of(self._session.snapshot, self._session.focus)
            if len(self._session.selected) == 1
            else None
        )

    def _any(self) -> bool:
        return len(self._session.selected) > 1 or self._one() is not None

    def _named(self) -> bool:
        return len(self._session.selected) > 1 or bool((recording := self._one()) and recording.singers)

    def _suggested(self) -> bool:
        snapshot, grouping = self._session.snapshot, self._session.grouping
        parts = parts_of(snapshot, self._session.selected[:50])
        return any(words.open_suggestion(snapshot, grouping, part) for part in parts)

    def _show_steps(self) -> None:
        snapshot = self._session.snapshot
        for command, step in ((Command.UNDO, snapshot.undo_label), (Command.REDO, snapshot.redo_label)):
            self._actions[command].setText(
                f"{command.text}: {escape_mnemonics(step[:60])}" if step else command.text
            )

    def _replay(self, *, backwards: bool) -> None:
        verb = "Undone" if backwards else "Redone"
        self._session.decide(
            lambda library: library.history.undo() if backwards else library.history.redo(),
            lambda _: self._session.replayed.emit(),
            said=lambda step: f"{verb}: {step}" if step else "",
        )

    def ask_name(
        self,
        selected: Sequence[Selectable],
        *,
        also: bool = False,
        proposal: str = "",
        each_heard: bool = False,
    ) -> None:
        """Ask who sings in the selected rows, and store the answer. `proposal` is put in the field.

        A name for one part is confirmed. A name for several at once is stored as unheard, unless the
        person has already judged them one by one (`each_heard`).
        """
        snapshot = self._session.snapshot
        what, heard, note = f"these {len(selected):,}", each_heard, ""
        if len(selected) == 1:
            item, parts = selected[0], parts_of(snapshot, selected)
            title = words.part_title(snapshot, item) if isinstance(item, Part) else None
            what = f"“{title or words.title(recording_of(snapshot, item))}”"
            heard = len(parts) <= 1 or not one_voice(parts)
            if not one_voice(parts):
                note = (
                    "It has several voices, so the name will mean “sings somewhere in it”. To name one "
                    "voice, click its part above the waveform first."
                )
        if not heard:
            note = "Parts that are named together are marked “Unheard” until you confirm each one."

        def name(typed: str) -> None:
            self._session.decide(
                lambda library: library.name(
                    passages_of(library.snapshot(), selected), typed, also=also, heard=heard
                )
            )

        question = f"Who else sings in {what}?" if also else f"Who sings in {what}?"
        text = f"{question}\n\n{note}".strip()
        ask_text(
            self._window,
            text,
            NameField(self._session.names, self._session.names_spelled),
            "Name",
            name,
            proposal,
        )

    def _answer(self, *, yes: bool) -> None:
        selected, snapshot, grouping = self._session.selected, self._session.snapshot, self._session.grouping

        def work(library: Library) -> None:
            asked = (words.open_suggestion(snapshot, grouping, part) for part in parts_of(snapshot, selected))
            suggestions = [*filter(None, asked)]
            library.answer(suggestions, yes=yes, heard=len(suggestions) == 1)

        self._session.decide(work)

    def _unname(self) -> None:
        selected = self._session.selected
        self._session.decide(lambda library: library.unname(passages_of(library.snapshot(), selected)))

    def _not_a_copy(self) -> None:
        if recording := self._one():
            self._session.decide(lambda library: library.corrections.not_a_copy(recording.id))

    def _identify(self) -> None:
        if not (recording := self._one()):
            return

        def store(typed: str) -> None:
            self._session.decide(lambda library: library.corrections.set_identifier(recording.id, typed))

        question = f"The archive's own identifier for “{words.title(recording)}”, which goes into exports:"
        ask_text(self._window, question, TextField("Identifier"), "Set", store, recording.identifier)

    def _reveal(self) -> None:
        folder = os.path.dirname(path_of(self._session.snapshot, self._session.focus))
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(folder)):
            self._session.warned.emit(f"No file manager could show {folder}. Check that it is connected.")

    def _forget(self) -> None:
        recordings = recordings_of(self._session.snapshot, self._session.selected)
        if not recordings:
            return
        what = (
            f"“{words.title(recordings[0])}”"
            if len(recordings) == 1
            else counted(len(recordings), "recording")
        )
        ask(
            self._window,
            f"Forget {what}?",
            "Names, corrections and history are erased from the library and its backups. This cannot be "
            "undone. No audio file is touched, so a later scan of its folder finds it as new.",
            (
                "Forget for good",
                lambda: self._session.decide(
                    lambda library: library.forget(recordings), said=f"Forgot {what}"
                ),
            ),
        )
