"""Opening the dialog of each command. Slow modules are imported on first use, to keep the start quick."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.dialogs.help import ShortcutsDialog, show_about
from vocalorg.gui.dialogs.history import HistoryDialog
from vocalorg.gui.dialogs.manual import ManualDialog
from vocalorg.gui.dialogs.settings import SettingsDialog
from vocalorg.gui.dialogs.task import run_task
from vocalorg.gui.playback import Playback
from vocalorg.gui.selection import recordings_of
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.prompts import choose_file, choose_folder
from vocalorg.library import Control, Library, Passage, Recording, Singer

if TYPE_CHECKING:
    from vocalorg.gui.dialogs.import_options import ImportOptions
    from vocalorg.library.exchange import Import


class DialogLauncher(QObject):
    """Binds the commands that open a dialog, and gathers what each dialog needs."""

    def __init__(
        self,
        window: QWidget,
        session: Session,
        actions: Actions,
        playback: Playback,
        singer: Callable[[], Singer | None],
    ) -> None:
        """`singer` returns the singer who is selected in the Singers tab, if any."""
        super().__init__(window)
        self._window, self._session, self._actions = window, session, actions
        self._playback, self._singer = playback, singer

        def has_files() -> bool:
            return bool(session.snapshot.entries)

        actions.bind(Command.SETTINGS, lambda: SettingsDialog(window, session).open())
        actions.bind(Command.MANUAL, lambda: ManualDialog(window).show())
        actions.bind(Command.SHORTCUTS, lambda: ShortcutsDialog(window, actions).show())
        actions.bind(Command.ABOUT, lambda: show_about(window))
        actions.bind(
            Command.HISTORY, lambda: HistoryDialog(window, session, actions).open(), lambda: session.library
        )
        actions.bind(Command.IMPORT, self._import, lambda: session.library)
        actions.bind(Command.IMPORT_LABELS, lambda: self._import(self._heard()), self._heard)
        actions.bind(Command.ADOPT_TAGS, self._adopt_tags, has_files)
        actions.bind(Command.CHECK_TAGS, self._check_tags, has_files)
        actions.bind(Command.EXPORT, self._export, lambda: session.snapshot.recordings or has_files())
        actions.bind(Command.EXPORT_LOG, self._export_log, self._heard)
        actions.bind(Command.SAVE_PROBLEMS, self._save_problems, has_files)
        actions.bind(Command.SHOW_LEFT_OUT, self._show_left_out, has_files)
        actions.bind(Command.SAVE_EXCERPT, self._save_excerpt, self._passage)
        actions.bind(Command.VERIFY, self._verify, singer)
        actions.bind(Command.EVALUATE, self._evaluate, has_files)

    def _heard(self) -> Recording | None:
        return self._playback.audio.recording if self._playback.audio else None

    def _passage(self) -> Passage | None:
        """Return the passage that is selected on the waveform, or else the part at the playhead."""
        audio = self._playback.audio
        return self._playback.passage or (
            audio.part_at(self._playback.time) if audio and audio.recording else None
        )

    def _import(self, recording: Recording | None = None) -> None:
        from vocalorg.library.exchange import IMPORT_SUFFIXES

        kinds = f"Names and logs ({' '.join(f'*{suffix}' for suffix in IMPORT_SUFFIXES)})"
        title = "Choose a sheet, a dump, a cue sheet, a TextGrid, PBCore or Audacity labels"
        choose_file(self._window, title, lambda path: self.import_file(path, recording), kinds)

    def import_file(self, path: Path, recording: Recording | None = None) -> None:
        from vocalorg.gui.dialogs.importing import open_import
        from vocalorg.library import exchange

        def read(library: Library, options: "ImportOptions", control: Control) -> "Import":
            return exchange.preview(library, path, recording=recording, control=control, **asdict(options))

        open_import(self._window, self._session, self._playback, read)

    def _adopt_tags(self) -> None:
        """Preview adopting the tags of the selected rows if there are several, and otherwise of all files."""
        from vocalorg.gui.dialogs.importing import open_import
        from vocalorg.library import exchange

        selected = self._session.selected

        def read(library: Library, options: "ImportOptions", control: Control) -> "Import":
            chosen = recordings_of(library.snapshot(), selected) if len(selected) > 1 else None
            return exchange.preview_tags(
                library, chosen, encoding=options.encoding, answers=options.answers, control=control
            )

        open_import(self._window, self._session, self._playback, read)

    def _check_tags(self) -> None:
        from vocalorg.gui.dialogs.tags import TagsDialog
        from vocalorg.library import exchange

        run_task(
            self._window,
            self._session,
            "Comparing tags with voices",
            lambda library, control: exchange.disagreements(library, control=control),
            lambda found: TagsDialog(self._window, self._session, self._actions, found).show(),
        )

    def _export(self) -> None:
        from vocalorg.gui.dialogs.exporting import ExportDialog

        ExportDialog(self._window, self._session, self._singer()).open()

    def _export_log(self) -> None:
        from vocalorg.gui.dialogs.exporting import ExportLogDialog

        if recording := self._heard():
            ExportLogDialog(self._window, self._session, recording).open()

    def _save_problems(self) -> None:
        from vocalorg.gui.dialogs.exporting import save

        save(self._window, self._session, "problems")

    def _show_left_out(self) -> None:
        from vocalorg.gui.dialogs.left_out import LeftOutDialog

        LeftOutDialog(self._window, self._session).show()

    def _save_excerpt(self) -> None:
        from vocalorg.gui.dialogs.exporting import save
        from vocalorg.library.exchange import Scope

        if passage := self._passage():
            scope = Scope([passage], voice_alone=self._playback.voice_alone)
            stem = "voice alone" if scope.voice_alone else None
            save(self._window, self._session, "excerpt", lambda _: scope, stem=stem)

    def _verify(self) -> None:
        from vocalorg.gui.dialogs.verification import VerificationDialog

        if not (singer := self._singer()):
            return

        def check(folder: Path) -> None:
            VerificationDialog(
                self._window, self._session, self._actions, self._playback, singer, folder
            ).show()

        choose_folder(self._window, f"Choose a folder to check for {singer.label}", check)

    def _evaluate(self) -> None:
        from vocalorg.gui.dialogs.evaluating import ask_evaluation

        ask_evaluation(self._window, self._session)
