"""Running queries about files, rows and passages, on a lane that analysis does not share."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from vocalorg.engine import Lane
from vocalorg.errors import CancelledError, VocalorgError
from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.naming import SELECTION_MENU, NamingController
from vocalorg.gui.playback import Playback
from vocalorg.gui.query.query import Query, QueryResult, queries_of, run_query
from vocalorg.gui.query.view import QueryView
from vocalorg.gui.selection import Selectable, path_of
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.prompts import choose_files, pop_up
from vocalorg.library import Control, Library, Part, Passage, Probe, Status
from vocalorg.library.ingest.scanning import audio_files

MOST_FILES = 200
"""The most files in one query. Somebody who drops more probably meant to add or to check the folder."""
Subject = str | Passage | Probe
SAVED_AS = {"sheet": "matches.xlsx", "report": "report.html"}
"""The ways to save an answer, with the end of the file name that is proposed for each."""


def probe_of(library: Library, subject: Subject, control: Control) -> Probe:
    """Analyse or recall a file or a passage. An unreadable file gives a probe with a `problem`."""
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
    """Runs the queries of the query panel, shows their results, and refines them by the person's marks."""

    def __init__(
        self,
        view: QueryView,
        session: Session,
        actions: Actions,
        playback: Playback,
        naming: NamingController,
    ) -> None:
        super().__init__(view)
        self._view, self._session, self._playback, self._naming = view, session, playback, naming
        self._queries: list[Query] = []
        self._waiting: deque[Subject] = deque()
        self._answer: QueryResult | None = None
        self._selected: Sequence[Selectable] = ()
        self._of_files = False
        """A file that is asked about goes on the waveform. A row or a selection is there already."""
        session.opened.connect(self.close)
        session.grouped.connect(lambda: self._answer and self._ask(steady=True))
        session.changed.connect(view.results.viewport().update)
        view.closed.connect(self.close)
        view.rows_dropped.connect(self.ask_items)
        view.naming_wanted.connect(self._name)
        view.comparison_wanted.connect(self._compare)
        view.choice.currentIndexChanged.connect(self._choose)
        view.results.selection_changed.connect(self._publish_selection)
        view.results.opened.connect(playback.play)
        view.results.menu_wanted.connect(
            lambda at: pop_up(
                view, actions, (Command.COMPARE, Command.RIGHT, Command.WRONG, None, *SELECTION_MENU), at
            )
        )
        actions.bind(
            Command.FIND_FILE,
            lambda: choose_files(view, "Choose a clip of the voice to find", self.ask_files),
            lambda: session.snapshot.entries,
        )
        actions.bind(Command.FIND_THIS, self._ask_chosen, lambda: playback.passage or session.focus)
        actions.bind(Command.RIGHT, lambda: self._mark(right=True), lambda: view.results.count_selected)
        actions.bind(Command.WRONG, lambda: self._mark(right=False), lambda: view.results.count_selected)
        actions.bind(Command.COMPARE, self._compare, self._is_comparing)
        actions.bind(Command.SAVE_REPORT, lambda: self._save("report"), lambda: self._answer)
        actions.bind(Command.SAVE_MATCHES, lambda: self._save("sheet"), lambda: self._answer)
        self._actions = actions

    def close(self) -> None:
        self._begin("")
        self._view.expand(False)

    def _begin(self, title: str) -> None:
        view = self._view
        for key in ("probe", "answer"):
            self._session.engine.cancel(key)
        self._queries, self._waiting, self._answer, view.query = [], deque(), None, None
        view.choice.clear()
        view.choice.hide()
        view.title.setText(title)
        view.title.show()
        view.player.show_audio(None)
        view.verdict.setText("Listening…")
        view.detail.setText("")
        view.show_closest(())
        view.results.empty = ""
        view.results.show_rows([])
        view.name.setEnabled(False)
        if self._session.selected is self._selected:
            self._session.select([])
        self._actions.refresh()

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

    def ask_items(self, selected: Sequence[Selectable | Passage]) -> None:
        snapshot = self._session.snapshot
        self._begin("")
        self._of_files = False
        self._view.expand(True)
        self._ask_all(
            [
                p if isinstance(p, Passage | Probe) else path_of(snapshot, p)
                for p in selected[: MOST_FILES + 1]
            ]
        )

    def _ask_chosen(self) -> None:
        passage, focus = self._playback.passage, self._session.focus
        self.ask_items([passage] if passage else [focus] if focus else [])

    def _ask_all(self, subjects: Sequence[Subject]) -> None:
        if not 0 < len(subjects) <= MOST_FILES:
            self.close()
            self._session.warned.emit(
                f"A query takes up to {MOST_FILES} files. Add these to the library, or use “Check files for "
                "this singer” under Singers."
                if subjects
                else "None of those files is an audio file."
            )
            return
        self._waiting = deque(subjects)
        self._probe_next()

    def _probe_next(self) -> None:
        """Analyse the next waiting file. They go one at a time, so that the first result shows early."""
        if self._waiting:
            subject = self._waiting.popleft()
            self._session.run(
                Lane.QUERIES,
                lambda library, control: queries_of(probe_of(library, subject, control)),
                self._add,
                key="probe",
                failed=self._fail,
            )

    def _fail(self, error: BaseException) -> None:
        self.close()
        self._session.engine.failed.emit(error)

    def _add(self, queries: list[Query]) -> None:
        view = self._view
        self._queries += queries
        view.choice.addItems([query.title for query in queries])
        several = len(self._queries) > 1
        view.choice.setVisible(several)
        view.title.setVisible(not several)
        self._probe_next()

    def _choose(self, index: int) -> None:
        if index >= 0:
            self._view.query = self._queries[index]
            self._view.title.setText(self._queries[index].title)
            self._view.results.show_rows([])
            self._answer = None
            self._ask(steady=False)

    def _ask(self, *, steady: bool) -> None:
        if (query := self._view.query) is None or (steady and self._session.engine.busy("answer")):
            return
        marks = query.marked(True), query.marked(False)
        self._session.run(
            Lane.QUERIES,
            lambda library, _: run_query(library, query, *marks),
            lambda found: self._show(query, found, steady=steady),
            key="answer",
            failed=self._fail,
        )

    def _show(self, query: Query, found: QueryResult, *, steady: bool) -> None:
        view, first, self._answer = self._view, self._answer is None, found
        view.player.show_audio(found.audio, query.part)
        findings = found.findings
        view.verdict.setText(findings.verdict)
        gap = words.left_out(findings.snapshot) if query.part else ""
        view.detail.setText(f"{findings.explanation} {gap}".strip())
        view.show_closest(() if findings.singer else findings.closest)
        view.results.empty = "The library has no other sung recording to compare with." if query.part else ""
        view.results.show_rows(
            findings.matches, [match.part.id.packed for match in findings.matches], steady=steady
        )
        self._offer_naming()
        if first and found.audio and self._of_files:
            self._selected = [query.probe]
            self._session.select(self._selected)
        typing = isinstance(view.window().focusWidget(), QLineEdit | QPlainTextEdit)
        if first and not typing:
            view.results.setFocus()
        self._actions.refresh()
        if (grouping := self._session.grouping) and grouping.snapshot.revision > findings.snapshot.revision:
            self._ask(steady=True)  # the library moved on during the search

    def _is_comparing(self) -> bool:
        """Whether Compare is meant for the query, and not for the tab beside it."""
        return bool(self._answer and self._answer.findings.matches and self._view.results.hasFocus())

    def _compare(self, other: Part | None = None) -> None:
        """Play a few seconds of the clip, then of another part, which by default is the chosen result."""
        if (query := self._view.query) and self._answer and self._answer.findings.matches:
            match = self._view.results.current or self._answer.findings.matches[0]
            self._playback.play_samples([query.sample, other or match.part])

    def _save(self, kind: str) -> None:
        """Save the answer that is shown, with the person's marks, as one of `SAVED_AS`."""
        from vocalorg.gui.dialogs.saving import save_as
        from vocalorg.library.exchange import Exported, save_findings

        if self._answer is None:
            return
        findings = self._answer.findings

        def write(library: Library, target: Path, overwrite: bool, _: Control) -> Exported:
            return save_findings(library, target, [findings], overwrite=overwrite)

        name = f"{Path(words.file_name(findings.probe.path)).stem} {SAVED_AS[kind]}"
        save_as(self._view, self._session, f"Save the answer as a {kind}", name, write)

    def _publish_selection(self) -> None:
        results = self._view.results
        self._selected = [match.part for match in results.selected]
        self._session.select(self._selected, results.current.part if results.current else None)
        self._offer_naming()

    def _mark(self, *, right: bool) -> None:
        """Mark the selected results as right or wrong, or take the mark off if they all have it already."""
        if query := self._view.query:
            chosen = self._view.results.selected
            again = all(query.marks.get(match.part.id, (None, None))[1] is right for match in chosen)
            for match in chosen:
                query.marks[match.part.id] = match, right
                if again:
                    del query.marks[match.part.id]
            self._view.results.viewport().update()
            if not right and not again:  # they are about to sink to the end, and the cursor should not
                self._view.results.select_row(self._view.results.currentIndex().row() + 1)
            self._ask(steady=False)

    def _to_name(self) -> list[Part]:
        query = self._view.query
        return [match.part for match in query.marked(True) or self._view.results.selected] if query else []

    def _offer_naming(self) -> None:
        count, marked = len(self._to_name()), self._view.query and self._view.query.marked(True)
        self._view.name.setEnabled(count > 0)
        self._view.name.setText(
            f"Name {count} {'marked right' if marked else 'selected'}…" if count else "Name…"
        )

    def _name(self) -> None:
        singer = self._answer.findings.singer if self._answer else None
        marked = bool(self._view.query and self._view.query.marked(True))
        self._naming.ask_name(self._to_name(), proposal=singer.label if singer else "", each_heard=marked)
