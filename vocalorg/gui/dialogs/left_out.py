"""The list of the files that scans passed over, each with the reason."""

from PySide6.QtWidgets import QWidget

from vocalorg.gui import words
from vocalorg.gui.dialogs.exporting import save
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import Label, button
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.prompts import Dialog
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library.model.paths import readable
from vocalorg.wording import counted


class LeftOutDialog(Dialog):
    """Lists the files in the library's folders that were not taken for audio."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Files left out")
        snapshot = session.snapshot
        self.rows = Table[str](
            "Files that were left out",
            [
                Column("File", lambda path: Cell(words.file_name(path), tip=readable(path)), 220),
                Column(
                    "Folder",
                    lambda path: Cell(words.folder_name(snapshot, path), Tone.MUTED),
                    170,
                ),
                Column("Why", lambda path: Cell(snapshot.left_out[path])),
            ],
            role="boxed",
            empty="No file was left out.",
        )
        self.rows.show_rows(list(snapshot.left_out))
        self.rows.setMinimumHeight(280)
        inventory = button("Save a list of every file…", lambda: save(parent, session, "inventory"))
        self.arrange(
            Label(f"{counted(len(snapshot.left_out), 'file')} left out", "title"),
            self.rows,
            buttons=[inventory, button("Close", self.reject)],
            grow=self.rows,
            width=880,
        )
        session.closing.connect(self.reject)
