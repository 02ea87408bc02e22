"""The transport, with room for the plot once there is something to draw."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QStackedWidget

from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.log.table import LogTable
from vocalorg.gui.playback import Playback
from vocalorg.gui.session import Session
from vocalorg.gui.waveform.transfer import TransferControls
from vocalorg.gui.widgets.basics import ElidedLabel, Label, column, frame, row, splitter
from vocalorg.gui.widgets.waveform_strip import WaveformStrip

if TYPE_CHECKING:
    from vocalorg.gui.waveform.plot import WaveformPlot

LOG_WIDTH = 660


class WaveformView(QFrame):
    """The transport buttons above the waveform and its overview, with the log beside them."""

    plot_made = Signal(object)

    def __init__(self, session: Session, actions: Actions, playback: Playback) -> None:
        super().__init__()
        self.plot: WaveformPlot | None = None
        self.title, self.clock = ElidedLabel("", "strong"), Label("", "muted")
        self.overview = WaveformStrip("Overview of the recording", 16, opacity=0.5)
        self.message = Label("", "muted", centred=True, wrap=True)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.message)
        self._stack.setMinimumHeight(96)
        self.selection_tools = frame(
            row(
                actions.button(Command.FIND_THIS, role="link"),
                actions.button(Command.NAME_PASSAGE, role="link"),
                Label("  Mark as", "muted"),
                actions.button(Command.MARK_SUNG, "sung", role="link"),
                actions.button(Command.MARK_UNSUNG, "not sung", role="link"),
                actions.button(Command.MARK_SPOKEN, "speech", role="link"),
                12,
                spacing=2,
            )
        )
        transport = row(
            actions.tool(Command.PREVIOUS),
            actions.tool(Command.PLAY, 24),
            actions.tool(Command.NEXT),
            8,
            *map(
                actions.tool, (Command.SINGING_ONLY, Command.VOICE_ALONE, Command.LOOP, Command.ANNOUNCEMENT)
            ),
            10,
            self.clock,
            10,
            TransferControls(session, actions, playback),
            self.title,
            self.selection_tools,
            *map(actions.tool, (Command.SPECTROGRAM, Command.ZOOM_OUT, Command.ZOOM_IN, Command.ZOOM_ALL)),
            8,
            actions.tool(Command.GO_TO_LOG),
            margins=(8, 1, 8, 1),
            spacing=2,
            grow=self.title,
        )
        picture = frame(column(self._stack, self.overview, margins=(10, 0, 10, 3), spacing=3), "paper")
        self.log = LogTable(session)
        self._beside = splitter("log", (picture, 720, 1), (self.log, LOG_WIDTH, 1))
        self._beside.setCollapsible(1, True)
        self.setLayout(column(transport, self._beside, spacing=0, grow=self._beside))

    def reveal_log(self) -> None:
        """Bring the log back if it has been pushed out of sight."""
        if not self._beside.sizes()[1]:
            self._beside.setSizes([max(self.width() - LOG_WIDTH, LOG_WIDTH), LOG_WIDTH])

    def show_message(self, text: str) -> None:
        self.message.setText(text)
        self._stack.setCurrentWidget(self.message)
        self.overview.show_waveform(None)

    def show_plot(self) -> "WaveformPlot":
        """Show and return the plot, which is made on first use because its imports are slow."""
        if self.plot is None:
            from vocalorg.gui.waveform.plot import WaveformPlot

            self.plot = WaveformPlot()
            self._stack.addWidget(self.plot)
            self.plot_made.emit(self.plot)
        self._stack.setCurrentWidget(self.plot)
        return self.plot
