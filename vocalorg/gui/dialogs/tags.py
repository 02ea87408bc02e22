"""Recordings whose artist tag disagrees with their voice."""

from PySide6.QtWidgets import QWidget

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.dialogs.exporting import save
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.basics import Label, button
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.prompts import Dialog
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library.exchange import Disagreement


class TagsDialog(Dialog):
    """A list of the recordings whose artist tag may be wrong, in which each can be heard and named."""

    def __init__(
        self, parent: QWidget, session: Session, actions: Actions, found: list[Disagreement]
    ) -> None:
        super().__init__(parent, "Artist tags that may be wrong")
        self.rows = Table[Disagreement](
            "Recordings with a doubtful tag",
            [
                Column("Recording", lambda row: Cell(words.title(row.recording)), 220),
                Column("Why", lambda row: Cell(row.reason)),
            ],
            role="boxed",
            empty="No artist tag disagrees with its recording's voice.",
        )
        self.rows.show_rows(found)
        self.rows.setMinimumHeight(260)
        self.rows.selection_changed.connect(
            lambda: session.select([row.recording for row in self.rows.selected])
        )
        self.addActions([actions[Command.PLAY], actions[Command.NAME]])
        listing = button("Save this list…", lambda: save(parent, session, "doubtful-tags"))
        advice = Label(
            "Choose one, and press Space to hear it or F2 to name it. Tags are never changed.", "muted"
        )
        self.arrange(
            advice, self.rows, buttons=[listing, button("Close", self.reject)], grow=self.rows, width=720
        )
        session.closing.connect(self.reject)
