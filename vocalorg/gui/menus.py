"""The commands in each menu. The list of keyboard shortcuts is laid out from the same table."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QMenuBar

from vocalorg.gui.actions import Actions, Command

MENUS: dict[str, tuple[Command | None, ...]] = {
    "&File": (
        Command.ADD_FOLDER,
        Command.ADD_FILES,
        Command.RESCAN,
        Command.REREAD,
        Command.REMOVE_FOLDER,
        None,
        Command.PAUSE_ANALYSIS,
        Command.RESUME_ANALYSIS,
        Command.CANCEL_ANALYSIS,
        None,
        Command.IMPORT,
        Command.EXPORT,
        Command.SAVE_PROBLEMS,
        None,
        Command.NEW_LIBRARY,
        Command.OPEN_LIBRARY,
        Command.BACK_UP,
        None,
        Command.SETTINGS,
        Command.QUIT,
    ),
    "&Edit": (
        Command.UNDO,
        Command.REDO,
        Command.HISTORY,
        None,
        Command.NAME,
        Command.NAME_ALSO,
        Command.YES,
        Command.NO,
        Command.SKIP,
        Command.UNNAME,
        None,
        Command.ADOPT_TAGS,
        Command.CHECK_TAGS,
        None,
        Command.NOT_A_COPY,
        Command.IDENTIFIER,
        Command.TRANSFER,
        Command.REVEAL,
        Command.FORGET_RECORDINGS,
    ),
    "&View": (
        Command.LIBRARY_TAB,
        Command.CLUSTERS_TAB,
        Command.REVIEW_TAB,
        Command.SINGERS_TAB,
        None,
        Command.SEARCH,
        Command.SHOW_PROBLEMS,
        None,
        Command.SPECTROGRAM,
        Command.ZOOM_IN,
        Command.ZOOM_OUT,
        Command.ZOOM_ALL,
    ),
    "&Play": (
        Command.PLAY,
        Command.PREVIOUS,
        Command.NEXT,
        Command.BACK,
        Command.FORWARD,
        None,
        Command.SINGING_ONLY,
        Command.LOOP,
        Command.OTHER_CHANNEL,
        None,
        Command.HEAR,
        Command.COMPARE,
        Command.ANNOUNCEMENT,
    ),
    "P&assage": (
        Command.NAME_PASSAGE,
        None,
        Command.MARK_SUNG,
        Command.MARK_UNSUNG,
        Command.MARK_SPOKEN,
        None,
        Command.RESET,
        None,
        Command.SAVE_EXCERPT,
    ),
    "&Log": (
        Command.GO_TO_LOG,
        Command.PREVIOUS_ITEM,
        Command.NEXT_ITEM,
        Command.GO_TO_START,
        Command.GO_TO_END,
        None,
        Command.SET_START,
        Command.SET_END,
        Command.EDIT_ITEM,
        Command.TYPE_TIME,
        None,
        Command.ADD_ITEM,
        Command.SPLIT_ITEM,
        Command.JOIN_ITEMS,
        Command.REMOVE_ITEM,
        None,
        Command.IMPORT_LABELS,
        Command.EXPORT_LOG,
    ),
    "&Cluster": (Command.MERGE, Command.SPLIT, Command.TAKE_OUT, None, Command.COARSER, Command.FINER),
    "&Singer": (
        Command.FIND_FILE,
        Command.FIND_THIS,
        Command.RIGHT,
        Command.WRONG,
        None,
        Command.RENAME,
        Command.MERGE_SINGERS,
        Command.FORGET_SINGER,
        None,
        Command.VERIFY,
        Command.EVALUATE,
    ),
    "&Help": (Command.MANUAL, Command.SHORTCUTS, Command.DEMO, Command.ABOUT),
}
ROLES = {
    Command.SETTINGS: QAction.MenuRole.PreferencesRole,
    Command.QUIT: QAction.MenuRole.QuitRole,
    Command.ABOUT: QAction.MenuRole.AboutRole,
}


def fill_menu_bar(bar: QMenuBar, actions: Actions, recent: QMenu) -> None:
    for command in Command:
        actions[command].setMenuRole(ROLES.get(command, QAction.MenuRole.NoRole))
    for title, items in MENUS.items():
        menu = actions.fill(bar.addMenu(title), items)
        menu.aboutToShow.connect(actions.refresh)
        if Command.BACK_UP in items:
            menu.insertMenu(actions[Command.BACK_UP], recent)
