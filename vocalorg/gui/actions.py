"""Every command of the window, with its wording, shortcut and icon. Menus and buttons are made from these."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from enum import Enum

from PySide6.QtCore import QObject, QSize
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton, QToolButton, QWidget

from vocalorg.gui import theme
from vocalorg.gui.widgets.basics import button

Key = QKeySequence.StandardKey


class Command(Enum):
    """Something that a person can ask the window to do. Its value is its text, shortcuts and icon name."""

    ADD_FOLDER = "Add a folder…", "Ctrl+Shift+O", "folder-plus-outline"
    ADD_FILES = "Add files…"
    RESCAN = "Look for new and changed files", "F5", "refresh"
    REREAD = "Read every file again"
    PAUSE_ANALYSIS = "Pause analysis", "", "pause"
    RESUME_ANALYSIS = "Resume analysis", "", "play"
    CANCEL_ANALYSIS = "Cancel analysis", "", "close"
    REMOVE_FOLDER = "Remove this folder from the library…"
    NEW_LIBRARY = "New library…", Key.New
    OPEN_LIBRARY = "Open library…", Key.Open
    DEMO = "Try a demo collection"
    IMPORT = "Import names or logs…", "Ctrl+I"
    EXPORT = "Export…", "Ctrl+E"
    SAVE_PROBLEMS = "Save the problem list…"
    BACK_UP = "Back up now"
    SPEAKER_MODEL = "Speaker model…"
    SETTINGS = "Settings…", "Ctrl+,"
    QUIT = "Quit", "Ctrl+Q"

    UNDO = "Undo", Key.Undo, "undo"
    REDO = "Redo", Key.Redo, "redo"
    HISTORY = "History…", "Ctrl+Shift+H", "history"
    SEARCH = "Search", Key.Find, "magnify"
    NAME = "Name…", "F2", "pencil-outline"
    NAME_ALSO = "Add a second name…", "Shift+F2"
    YES = "Yes, it is the suggested singer", "Y", "check"
    NO = "No, it is not this singer", "N", "close"
    UNNAME = "Clear names"
    ADOPT_TAGS = "Adopt artist tags as names…"
    CHECK_TAGS = "Find artist tags that may be wrong…"
    IDENTIFIER = "Set the archive's identifier…"
    NOT_A_COPY = "This is not a copy"
    TRANSFER = "Channels and speed…"
    REVEAL = "Show in the file manager", "Ctrl+Shift+R", "folder-open-outline"
    FORGET_RECORDINGS = "Forget these recordings…"

    LIBRARY_TAB = "Library", "Ctrl+1"
    CLUSTERS_TAB = "Clusters", "Ctrl+2"
    REVIEW_TAB = "Review", "Ctrl+3"
    SINGERS_TAB = "Singers", "Ctrl+4"
    SHOW_PROBLEMS = "Files with problems"
    SHOW_LEFT_OUT = "Files left out…"
    SPECTROGRAM = "Spectrogram", "G", "blur-linear"
    ZOOM_IN = "Zoom in", "+ =", "magnify-plus-outline"
    ZOOM_OUT = "Zoom out", "-", "magnify-minus-outline"
    ZOOM_ALL = "Show the whole recording", "0", "arrow-expand-horizontal"

    PLAY = "Play or pause", "Space Ctrl+Space", "play"
    PREVIOUS = "Previous sung passage", ",", "skip-previous"
    NEXT = "Next sung passage", ".", "skip-next"
    BACK = "Back five seconds", "Alt+Left"
    FORWARD = "Forward five seconds", "Alt+Right"
    SINGING_ONLY = "Singing only", "V", "account-voice"
    VOICE_ALONE = "Voice alone, with the accompaniment turned down", "Shift+V", "microphone-variant"
    LOOP = "Loop", "L", "repeat"
    ANNOUNCEMENT = "Hear what is said before this part", "A", "bullhorn-outline"
    OTHER_CHANNEL = "Other channel of a half-track tape", "K"
    HEAR = "Hear typical, then doubtful members", "H", "ear-hearing"
    COMPARE = "Compare with the other voice", "C", "compare-horizontal"

    MARK_SUNG = "Mark as sung", "1"
    MARK_UNSUNG = "Mark as not sung", "2"
    MARK_SPOKEN = "Mark as speech", "3"
    NAME_PASSAGE = "Name this passage…", "P"
    RESET = "Reset segments and parts"
    IMPORT_LABELS = "Import a log or labels for this recording…"
    EXPORT_LOG = "Export this recording’s log…"
    SAVE_EXCERPT = "Save an excerpt…"

    GO_TO_LOG = "Go to the log", "T", "format-list-bulleted"
    PREVIOUS_ITEM = "Previous item", "Alt+Up"
    NEXT_ITEM = "Next item", "Alt+Down"
    GO_TO_START = "Go to the item's start", "Shift+I"
    GO_TO_END = "Go to the item's end", "Shift+O"
    SET_START = "Start the item at the playhead", "I"
    SET_END = "End the item at the playhead", "O"
    EDIT_ITEM = "Type singers, title and note", "E"
    TYPE_TIME = "Type the playhead's time", "Ctrl+T"
    ADD_ITEM = "Add an item", "D Ins"
    SPLIT_ITEM = "Split the item at the playhead", "B"
    JOIN_ITEMS = "Join items", "J"
    REMOVE_ITEM = "Remove the item", "Shift+Del"

    CHOOSE_FIRST = "It is the first singer", "1"
    CHOOSE_SECOND = "It is the second singer", "2"
    CHOOSE_THIRD = "It is the third singer", "3"
    SOMEBODY_NEW = "It is somebody new…", "4"
    NO_SINGING = "Nobody sings in it", "5"
    SKIP = "Skip this part", "S", "debug-step-over"
    COMPARE_FIRST = "Compare with the first singer", "Alt+1"
    COMPARE_SECOND = "Compare with the second singer", "Alt+2"
    COMPARE_THIRD = "Compare with the third singer", "Alt+3"
    NEXT_FILTER = "Go to the next filter", "U"
    SPOT_CHECK = "Start a spot check", "Shift+U"

    MERGE = "Merge clusters", "M", "call-merge"
    SPLIT = "Split off as a new cluster", "X", "call-split"
    TAKE_OUT = "Take out of this cluster", Key.Delete, "account-minus-outline"
    COARSER = "Fewer, larger clusters", "["
    FINER = "More, smaller clusters", "]"
    RENAME = "Rename this singer…", "", "pencil-outline"
    MERGE_SINGERS = "Merge with another singer…", "", "call-merge"
    FORGET_SINGER = "Forget this singer…", "", "trash-can-outline"

    FIND_FILE = "Find a voice…", "Ctrl+Shift+F", "account-search-outline"
    FIND_THIS = "Find this voice", "F", "account-search-outline"
    RIGHT = "Mark results as right", "R", "thumb-up-outline"
    WRONG = "Mark results as wrong", "W", "thumb-down-outline"
    SAVE_REPORT = "Save the answer as a report…"
    SAVE_MATCHES = "Save the answer as a sheet…"
    VERIFY = "Check files for this singer…", "", "folder-search-outline"
    EVALUATE = "Measure accuracy on this library…"

    MANUAL = "Manual", "Shift+F1"
    SHORTCUTS = "Keyboard shortcuts", "F1 ?"
    ABOUT = "About vocalorg"

    def __init__(self, text: str, keys: str | Key = "", icon: str = "") -> None:
        self.text, self.keys, self.icon = text, keys, icon


SWITCHES = (Command.SPECTROGRAM, Command.SINGING_ONLY, Command.VOICE_ALONE, Command.LOOP)
REPEATING = (
    Command.ZOOM_IN,
    Command.ZOOM_OUT,
    Command.NEXT,
    Command.PREVIOUS,
    Command.BACK,
    Command.FORWARD,
    Command.NEXT_ITEM,
    Command.PREVIOUS_ITEM,
    Command.UNDO,
    Command.REDO,
)
"""Only these repeat while their key is held, so that a held key cannot answer a whole queue."""


class Actions(QObject):
    """The QAction of each command, and the handlers that are bound to it.

    An action is enabled while one of its handlers applies, and runs the one that was bound last.
    """

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._handlers: dict[Command, list[tuple[Callable[[], object], Callable[[], object]]]] = defaultdict(
            list
        )
        self._actions = {command: self._make(command) for command in Command}
        window.addActions([*self._actions.values()])

    def _make(self, command: Command) -> QAction:
        action = QAction(command.text, self, checkable=command in SWITCHES, autoRepeat=command in REPEATING)
        if isinstance(command.keys, str):
            action.setShortcuts([QKeySequence(key) for key in command.keys.split()])
        else:
            action.setShortcuts(command.keys)
        if command.icon:
            theme.set_icon(action, command.icon)
            action.setIconVisibleInMenu(False)
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(command.text.rstrip("…") + (f"  ({key})" if key else ""))
        action.triggered.connect(lambda: self._run(command))
        return action

    def __getitem__(self, command: Command) -> QAction:
        return self._actions[command]

    def bind(
        self, command: Command, handler: Callable[[], object], when: Callable[[], object] = lambda: True
    ) -> None:
        """Let `handler` carry out a command while `when` is true. `when` is called often, so keep it fast."""
        self._handlers[command].insert(0, (handler, when))

    def refresh(self) -> None:
        """Enable the actions that apply now, and disable the rest."""
        for command, action in self._actions.items():
            action.setEnabled(any(when() for _, when in self._handlers[command]))

    def _run(self, command: Command) -> None:
        if handler := next((handler for handler, when in self._handlers[command] if when()), None):
            handler()
        self.refresh()

    def button(self, command: Command, text: str | None = None, *, role: str = "") -> QPushButton:
        """Return a push button that triggers a command and is enabled with it."""
        action = self[command]
        made = button(
            text or command.text, action.trigger, icon="" if role == "link" else command.icon, role=role
        )
        made.setToolTip(action.toolTip())
        made.setEnabled(action.isEnabled())
        action.enabledChanged.connect(made.setEnabled)
        return made

    def tool(self, command: Command, size: int = 18) -> QToolButton:
        """Return an icon button that triggers a command."""
        made = QToolButton()
        made.setDefaultAction(self[command])
        made.setIconSize(QSize(size, size))
        made.setAccessibleName(command.text)
        return made

    def fill(self, menu: QMenu, items: Iterable[Command | None], *, only_enabled: bool = False) -> QMenu:
        """Add commands to a menu, with a separator for each None, and return the menu."""
        for command in items:
            if command is None:
                menu.addSeparator()
            elif not only_enabled or self[command].isEnabled():
                menu.addAction(self[command])
        return menu
