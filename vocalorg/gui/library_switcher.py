"""Making and opening libraries, including recent ones and the demo."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from vocalorg.engine import Lane
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.adding import Adding
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.basics import Banner, button, escape_mnemonics
from vocalorg.gui.widgets.prompts import choose_folder, choose_target
from vocalorg.library import CATALOGUE, Control, Library
from vocalorg.library.model.paths import default_library, demo_folder, readable

SYNTHETIC = (
    "This is the demo. Its songs and singers are synthetic, and far easier to tell apart than real ones."
)


class LibrarySwitcher(QObject):
    """Carries out the commands that make or open a library, and keeps the menu of recent ones."""

    to_ask = Signal(object)
    changed = Signal()

    def __init__(self, window: QWidget, session: Session, actions: Actions, adding: Adding) -> None:
        super().__init__(window)
        self._window, self._session, self._adding = window, session, adding
        self._own = default_library()
        self._demo = demo_folder() / "library"
        self.synthesising = False
        self.recent = QMenu("Open recent", window)
        self.recent.aboutToShow.connect(self._list_recent)
        self.banner = Banner(
            "flask-outline",
            button("Who sings the demo clip?", self._ask_clip, role="link"),
            button("Leave the demo", lambda: self.open(self._own), role="link"),
            flush=True,
        )
        session.opened.connect(self._opened)
        actions.bind(
            Command.NEW_LIBRARY,
            lambda: choose_target(window, "Name a folder for the new library", "Library", self._make),
        )
        actions.bind(
            Command.OPEN_LIBRARY,
            lambda: choose_folder(window, "Choose a library's folder", self._open_existing),
        )
        actions.bind(Command.DEMO, self.open_demo, lambda: not self.synthesising)

    @property
    def in_demo(self) -> bool:
        return self._session.folder == self._demo

    def open(self, folder: Path, adding: Sequence[Path] = (), *, create: bool = True) -> None:
        """Open the library in `folder`, and then add the paths in `adding` to it."""
        self._session.open(folder, lambda: self._adding.add(adding) if adding else None, create=create)

    def _open_existing(self, folder: Path) -> None:
        """Open a library only if it exists, so that a wrong folder does not close the open one."""

        def looked(found: bool) -> None:
            if found:
                self.open(folder, create=False)
            else:
                self._session.warned.emit(
                    f"There is no library at {folder}. If it holds recordings, use “Add a folder” instead."
                )

        self._session.engine.run(
            Lane.DECISIONS, lambda _: any((folder / name).exists() for name in (CATALOGUE, "cache")), looked
        )

    def _make(self, folder: Path) -> None:
        for added in self._session.snapshot.folders.values():
            if added.whole and folder.is_relative_to(added.path):
                self._session.warned.emit(
                    f"{folder} is among the recordings, where vocalorg never writes. Choose another place."
                )
                return
        self.open(folder)

    def open_demo(self, folder: Path | None = None) -> None:
        """Synthesise the demo collection and add it to the library in `folder`, or to one of its own."""

        def synthesise(_: Library, __: Control) -> Path:
            from vocalorg.demo import write_demo

            return write_demo(demo_folder())

        def begin() -> None:
            self._set_synthesising(True)
            self._session.run(Lane.SCANS, synthesise, done, failed=failed)

        def done(songs: Path) -> None:
            self._adding.add([songs])
            self._set_synthesising(False)

        def failed(error: BaseException) -> None:
            self._set_synthesising(False)
            self._session.engine.failed.emit(error)

        self._demo = folder.resolve() if folder else self._demo
        self._session.open(self._demo, begin)

    def _set_synthesising(self, now: bool) -> None:
        self.synthesising = now
        self.changed.emit()

    def _ask_clip(self) -> None:
        from vocalorg.demo import CLIP_NAME

        self.to_ask.emit([demo_folder() / CLIP_NAME])

    def _opened(self) -> None:
        self.synthesising = False
        self.banner.say(SYNTHETIC if self.in_demo else "")
        if self._session.library and not self.in_demo:
            self._own = self._session.library.folder
            self._session.preferences.note_opened(self._own)

    def _list_recent(self) -> None:
        self.recent.clear()
        for folder in self._session.preferences.recent:
            action = self.recent.addAction(escape_mnemonics(readable(folder)))
            action.setEnabled(folder != self._session.folder)
            action.triggered.connect(lambda _=False, folder=folder: self._open_existing(folder))
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)
