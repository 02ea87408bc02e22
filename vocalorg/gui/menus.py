"""Which action stands in which menu. The sheet of shortcuts is laid out from the same table."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QMenuBar

from vocalorg.gui.actions import Actions, Do

MENUS: dict[str, tuple[Do | None, ...]] = {
    "&File": (
        *(Do.ADD_FOLDER, Do.ADD_FILES, Do.RESCAN, Do.REMOVE_FOLDER, None),
        *(Do.PAUSE_ANALYSIS, Do.RESUME_ANALYSIS, Do.CANCEL_ANALYSIS, None),
        *(Do.IMPORT, Do.EXPORT, Do.SAVE_PROBLEMS, None),
        *(Do.NEW_LIBRARY, Do.OPEN_LIBRARY, Do.BACK_UP, None, Do.SETTINGS, Do.QUIT),
    ),
    "&Edit": (
        *(Do.UNDO, Do.REDO, Do.HISTORY, None, Do.NAME, Do.NAME_ALSO, Do.YES, Do.NO, Do.SKIP, Do.UNNAME, None),
        *(Do.ADOPT_TAGS, Do.CHECK_TAGS, None, Do.NOT_A_COPY, Do.IDENTIFIER, Do.REVEAL, Do.FORGET_RECORDINGS),
    ),
    "&View": (
        *(Do.LIBRARY_TAB, Do.CLUSTERS_TAB, Do.REVIEW_TAB, Do.SINGERS_TAB, None, Do.SEARCH, Do.SHOW_PROBLEMS),
        *(None, Do.SPECTROGRAM, Do.ZOOM_IN, Do.ZOOM_OUT, Do.ZOOM_ALL),
    ),
    "&Play": (
        *(Do.PLAY, Do.PREVIOUS, Do.NEXT, None, Do.SINGING_ONLY, Do.LOOP),
        *(None, Do.HEAR, Do.COMPARE, Do.ANNOUNCEMENT),
    ),
    "P&assage": (
        *(Do.NAME_PASSAGE, None, Do.MARK_SUNG, Do.MARK_UNSUNG, Do.MARK_SPOKEN, None),
        *(Do.SPLIT_PART, Do.JOIN_PARTS, Do.RESET, None, Do.SAVE_EXCERPT, Do.IMPORT_LABELS),
    ),
    "&Cluster": (Do.MERGE, Do.SPLIT, Do.TAKE_OUT, None, Do.COARSER, Do.FINER),
    "&Singer": (
        *(Do.FIND_FILE, Do.FIND_THIS, Do.RIGHT, Do.WRONG, None),
        *(Do.RENAME, Do.MERGE_SINGERS, Do.FORGET_SINGER, None, Do.VERIFY, Do.EVALUATE),
    ),
    "&Help": (Do.SHORTCUTS, Do.DEMO, Do.ABOUT),
}
ROLES = {
    Do.SETTINGS: QAction.MenuRole.PreferencesRole,
    Do.QUIT: QAction.MenuRole.QuitRole,
    Do.ABOUT: QAction.MenuRole.AboutRole,
}


def fill_menu_bar(bar: QMenuBar, actions: Actions, recent: QMenu) -> None:
    for do in Do:
        actions[do].setMenuRole(ROLES.get(do, QAction.MenuRole.NoRole))
    for title, items in MENUS.items():
        menu = actions.fill(bar.addMenu(title), items)
        menu.aboutToShow.connect(actions.refresh)
        if Do.BACK_UP in items:
            menu.insertMenu(actions[Do.BACK_UP], recent)
