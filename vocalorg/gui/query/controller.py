"""Asks the library about files, rows and selections, on a lane that no import shares."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject

from vocalorg.engine import Lane
from vocalorg.errors import CancelledError, VocalorgError
from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Do
from vocalorg.gui.listening import Listening
from vocalorg.gui.naming import PICK_MENU, Naming
from vocalorg.gui.picks import Pick, path_of
from vocalorg.gui.query.question import Answer, Question, answer, questions_of
from vocalorg.gui.query.view import QueryView
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.prompts import choose_files, pop_up
from vocalorg.library import Control, Library, Part, Passage, Probe, Status, Strength
from vocalorg.library.ingest.scanning import audio_files

MOST_FILES = 200
"""More than anyone reads the answers to. Beyond it, they meant to add the folder or to check it."""
Subject = str | Passage | Probe
NO_VOICE = {
    Status.UNREADABLE: ("Cannot be read", ""),
    Status.TOO_SHORT: ("Too short to tell", "Try a passage with several seconds of singing."),
    Status.NO_VOCALS: ("Nobody sings here", "No singing was found, so there is no voice to look for."),
}


def probe_of(library: Library, subject: Subject, control: Control) -> Probe:
    if isinstance(subject, Passage):
        return library.search.probe_passage(subject)
    if isinstance(subject, Probe):
        return subject
    try:
        return library.search.probe(subject, control)
    except CancelledError:
        raise
    except VocalorgError as error:
        return Probe(subject, Status.UNREADABLE, problem=str(error).removeprefix(f"{subject}: "))


class QueryController(QObject):
    def __init__(
        self, view: QueryView, session: Session, actions: Actions, listening: Listening, naming: Naming
    ) -> None:
        super().__init__(view)
        self._view, self._session, self._listening, self._naming = view, session, listening, naming
        self._questions: list[Question] = []
        self._waiting: deque[Subject] = deque()
        self._answer: Answer | None = None
        self._picks: Sequence[Pick] = ()
        self._of_files = False
        """A file that is asked about goes on the waveform. A row or a selection is there already."""
        session.opened.connect(self.close)
        session.grouped.connect(lambda: self._answer and self._ask(steady=True))
        session.changed.connect(view.results.viewport().update)
        view.closed.connect(self.close)
        view.rows_dropped.connect(self.ask_picks)
        view.naming_wanted.connect(self._name)
        view.choice.currentIndexChanged.connect(self._choose)
        view.results.picked.connect(self._pick)
        view.results.opened.connect(listening.play)
        view.results.menu_wanted.connect(
            lambda at: pop_up(view, actions, (Do.RIGHT, Do.WRONG, None, *PICK_MENU), at)
        )
        actions.bind(
            Do.FIND_FILE,
            lambda: choose_files(view, "Choose a clip of the voice to find", self.ask_files),
            lambda: session.snapshot.entries,
        )
        actions.bind(Do.FIND_THIS, self._ask_chosen, lambda: listening.passage or session.focus)
        actions.bind(Do.RIGHT, lambda: self._mark(right=True), lambda: view.results.count_selected)
        actions.bind(Do.WRONG, lambda: self._mark(right=False), lambda: view.results.count_selected)

    def close(self) -> None:
        self._begin("")
        self._view.expand(False)

    def _begin(self, title: str) -> None:
        view = self._view
        for key in ("probe", "answer"):
            self._session.engine.cancel(key)
        self._questions, self._waiting, self._answer, view.question = [], deque(), None, None
        view.choice.clear()
        view.choice.hide()
        view.title.setText(title)
        view.title.show()
        view.player.show_track(None)
        view.verdict.setText("Listening…")
        view.detail.setText("")
        view.results.empty = ""
        view.results.show_rows([])
        view.name.setEnabled(False)
        if self._session.picks is self._picks:
            self._session.pick([])

    def ask_files(self, paths: Sequence[Path]) -> None:
        self._begin(words.file_name(paths[0]))
        self._of_files = True
        self._view.expand(True)
        self._session.run(
            Lane.QUERIES,
            lambda _, control: [*map(str, audio_files(paths, control.checkpoint))],
            self._ask_all,
            key="probe",
        )

    def ask_picks(self, picks: Sequence[Pick | Passage]) -> None:
        snapshot = self._session.snapshot
        self._begin("")
        self._of_files = False
        self._view.expand(True)
        self._ask_all(
            [p if isinstance(p, Passage | Probe) else path_of(snapshot, p) for p in picks[: MOST_FILES + 1]]
        )

    def _ask_chosen(self) -> None:
        passage, focus = self._listening.passage, self._session.focus
        self.ask_picks([passage] if passage else [focus] if focus else [])

    def _ask_all(self, subjects: Sequence[Subject]) -> None:
        if not 0 < len(subjects) <= MOST_FILES:
            self.close()
            self._session.warned.emit(
                f"A query takes up to {MOST_FILES} files. Add these to the library, or use “Check files for "
                "this singer” under Singers."
                if subjects
                else "There is no audio file there to ask about."
            )
            return
        self._waiting = deque(subjects)
        self._probe_next()

    def _probe_next(self) -> None:
        """One at a time, so that the first answer shows while the rest are read."""
        if self._waiting:
            subject = self._waiting.popleft()
            self._session.run(
                Lane.QUERIES,
                lambda library, control: questions_of(probe_of(library, subject, control)),
                self._add,
                key="probe",
                failed=self._fail,
            )

    def _fail(self, error: BaseException) -> None:
        self.close()
        self._session.engine.failed.emit(error)

    def _add(self, questions: list[Question]) -> None:
        view = self._view
        self._questions += questions
        view.choice.addItems([question.title for question in questions])
        several = len(self._questions) > 1
        view.choice.setVisible(several)
        view.title.setVisible(not several)
        self._probe_next()

    def _choose(self, index: int) -> None:
        if index >= 0:
            self._view.question = self._questions[index]
            self._view.title.setText(self._questions[index].title)
            self._view.results.show_rows([])
            self._answer = None
            self._ask(steady=False)

    def _ask(self, *, steady: bool) -> None:
        if (question := self._view.question) is None or (steady and self._session.engine.busy("answer")):
            return
        marks = question.marked(True), question.marked(False)
        self._session.run(
            Lane.QUERIES,
            lambda library, _: answer(library, question, *marks),
            lambda found: self._show(question, found, steady=steady),
            key="answer",
            failed=self._fail,
        )

    def _show(self, question: Question, found: Answer, *, steady: bool) -> None:
        view, first, self._answer = self._view, self._answer is None, found
        view.player.show_track(found.track, question.part)
        verdict, detail = self._verdict(question, found)
        if question.probe.twin:
            detail += f" The same audio is in the library as “{words.title(question.probe.twin)}”."
        if question.part:
            detail = f"{detail} {words.left_out(found.snapshot)}".strip()
        view.verdict.setText(verdict)
        view.detail.setText(detail)
        view.results.empty = (
            "The library has no other sung recording to compare with." if question.part else ""
        )
        view.results.show_rows(
            found.matches, [match.part.id.packed for match in found.matches], steady=steady
        )
        self._offer_naming()
        if first and found.track and self._of_files:
            self._picks = [question.probe]
            self._session.pick(self._picks)
        if first:
            view.results.setFocus()
        if (grouping := self._session.grouping) and grouping.snapshot.revision > found.snapshot.revision:
            self._ask(steady=True)  # the library moved on during the search

    def _verdict(self, question: Question, found: Answer) -> tuple[str, str]:
        if question.part is None:
            verdict, detail = NO_VOICE.get(question.probe.status, NO_VOICE[Status.NO_VOCALS])
            return verdict, words.sentence(question.probe.problem or detail)
        candidates, singer = found.identity.candidates, found.identity.singer
        nobody = "Nobody known so far" if found.snapshot.statuses[Status.PENDING] else "Nobody known"
        if not candidates:
            named = any(each.name for each in found.snapshot.singers.values())
            return (
                nobody,
                "No named singer's voice is known yet." if named else "No singer has been named yet.",
            )
        if singer is None:
            return nobody, f"The closest is {candidates[0].singer.label}, but not close enough."
        sure = next(c for c in candidates if c.singer == singer).strength is Strength.STRONG
        rivals = [
            c.singer.label for c in candidates if c.singer != singer and c.strength is not Strength.WEAK
        ]
        also = f" It could also be {' or '.join(rivals)}." if rivals else ""
        if sure:
            return f"Probably {singer.label}", f"A strong match.{also}"
        return f"Possibly {singer.label}", f"Listen to be sure.{also}"

    def _pick(self) -> None:
        results = self._view.results
        self._picks = [match.part for match in results.selected]
        self._session.pick(self._picks, results.current.part if results.current else None)
        self._offer_naming()

    def _mark(self, *, right: bool) -> None:
        """Marking again takes the mark off."""
        if question := self._view.question:
            chosen = self._view.results.selected
            again = all(question.marks.get(match.part.id, (None, None))[1] is right for match in chosen)
            for match in chosen:
                question.marks[match.part.id] = match, right
                if again:
                    del question.marks[match.part.id]
            self._view.results.viewport().update()
            if not right and not again:  # they are about to sink to the end, and the cursor should not
                self._view.results.select_row(self._view.results.currentIndex().row() + 1)
            self._ask(steady=False)

    def _to_name(self) -> list[Part]:
        question = self._view.question
        return (
            [match.part for match in question.marked(True) or self._view.results.selected] if question else []
        )

    def _offer_naming(self) -> None:
        count, marked = len(self._to_name()), self._view.question and self._view.question.marked(True)
        self._view.name.setEnabled(count > 0)
        self._view.name.setText(
            f"Name {count} {'marked right' if marked else 'selected'}…" if count else "Name…"
        )

    def _name(self) -> None:
        singer = self._answer.identity.singer if self._answer else None
        self._naming.ask_name(self._to_name(), proposal=singer.label if singer else "")
