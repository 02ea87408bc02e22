"""One question beside the likeliest singers' voices, over the queue and the count of what is left."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QFrame, QSizePolicy, QStackedWidget

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.playback import Playback
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    EmptyState,
    Label,
    LayoutItem,
    TabPage,
    accessible,
    column,
    frame,
    row,
)
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.mini_player import MiniPlayer
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library import Only, Part, Question, Queue, SpotCheck, Topic
from vocalorg.wording import counted, percent

CHOOSE = (Command.CHOOSE_FIRST, Command.CHOOSE_SECOND, Command.CHOOSE_THIRD)
FILTERS = {
    Only.ALL: ("All questions", "Nothing left to review"),
    Only.UNHEARD: ("Unheard names", "No unheard name is left"),
    Only.UNNAMED: ("Unnamed parts", "No unnamed part is left"),
    Only.UNNAMED_CLUSTERS: ("Unnamed clusters", "No unnamed cluster is left"),
    Only.SKIPPED: ("Skipped parts", "No part has been skipped"),
    Only.SPOT_CHECK: ("Spot check", "No name is waiting for a spot check"),
}
"""The title of each filter, and what is said when it leaves no question."""
TOPICS = {
    Topic.UNHEARD: "Named without being heard",
    Topic.SUGGESTION: "Sounds like this singer",
    Topic.UNKNOWN: "No known singer is likely",
    Topic.SAME_SINGER: "The two sound alike",
}


def why(question: Question) -> str:
    """Return why a question is asked, and how many other parts its answer may settle."""
    others = round(question.settles)
    settled = f" · may settle {counted(others, 'other part')}" if others else ""
    return f"{question.reason or TOPICS[question.topic]}{settled}"


class Card(QFrame):
    """A box with a title, a line of detail and a small player for one part."""

    def __init__(self, playback: Playback, name: str, *beside_title: LayoutItem) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title, self.detail = ElidedLabel("", "strong"), ElidedLabel("", "muted")
        self.player = MiniPlayer(playback, name, 36)
        titles = column(self.title, self.detail, spacing=0)
        head = row(*beside_title, titles, grow=titles, spacing=8)
        self.setLayout(column(head, self.player, margins=(10, 6, 10, 8), spacing=2))
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        policy.setRetainSizeWhenHidden(
            True
        )  # so that no card changes its width from one question to the next
        self.setSizePolicy(policy)


class ReviewView(TabPage):
    """The Review tab. The rows of its list are the parts that `questions` asks about."""

    def __init__(self, session: Session, actions: Actions, playback: Playback) -> None:
        super().__init__()
        self._session = session
        self.questions: Queue | None = None
        self.question, self.reason = ElidedLabel("", "title"), ElidedLabel("", "muted")
        self.voice = Card(playback, "the voice in question")
        self.candidates = []
        for number, command in enumerate(CHOOSE, 1):
            key = accessible(actions.button(command, str(number)), command.text)
            key.setProperty("role", "key")
            self.candidates.append(Card(playback, f"the sample of singer {number}", key))
        self.queue = Table[Part](
            "Questions, the most worth answering first",
            [
                Column("Recording", lambda part: words.part_cell(session.snapshot, part)),
                Column("Question", self._cells(_question_cell), 240),
                Column("Match", self._cells(_match_cell), 100),
                Column("Why", self._cells(lambda question: Cell(why(question), Tone.MUTED))),
            ],
        )
        answers = row(
            actions.button(Command.YES, "Yes  (Y)", role="primary"),
            actions.button(Command.NO, "No  (N)"),
            actions.button(Command.SOMEBODY_NEW, "Somebody new  (4)"),
            actions.button(Command.NO_SINGING, "No singing  (5)"),
            actions.button(Command.SKIP, "Skip  (S)"),
            STRETCH,
        )
        titles = column(self.question, self.reason, spacing=0)
        asking = column(
            row(titles, actions.button(Command.COMPARE, "Compare  (C)"), grow=titles),
            row(self.voice, *self.candidates, spacing=8),
            answers,
            margins=(12, 8, 12, 10),
            spacing=8,
        )
        self.empty = EmptyState("check-all", "", "")
        self.pages = QStackedWidget()
        self.pages.addWidget(self.empty)
        self.pages.addWidget(frame(column(frame(asking, "bar"), self.queue, spacing=0, grow=self.queue)))

        self.filter = accessible(QComboBox(), "Which questions to ask")
        self.filter.addItems([title for title, _ in FILTERS.values()])
        self.counts, self.estimate = ElidedLabel("", "strong"), ElidedLabel("", "muted")
        self.measured = Label("", "muted", wrap=True)
        figures = column(self.counts, self.estimate, self.measured, spacing=0)
        left = row(
            figures,
            actions.button(Command.SPOT_CHECK, "New spot check"),
            self.filter,
            grow=figures,
            margins=(12, 6, 12, 6),
        )
        self.setLayout(column(frame(left, "bar"), self.pages, spacing=0, grow=self.pages))

    def _cells(self, cell: Callable[[Question], Cell]) -> Callable[[Part], Cell]:
        return lambda part: cell(self.questions.about(part)) if self.questions else Cell()

    @property
    def only(self) -> Only:
        return list(FILTERS)[self.filter.currentIndex()]

    @only.setter
    def only(self, only: Only) -> None:
        self.filter.setCurrentIndex(list(FILTERS).index(only))

    def show_queue(self, queue: Queue | None, check: SpotCheck | None, *, steady: bool) -> None:
        """Show the questions and what is left. If `steady`, the rows already shown keep their places."""
        self.questions = queue
        self.queue.show_rows(queue.parts if queue else [], queue.keys if queue else None, steady=steady)
        self.pages.setCurrentIndex(int(bool(queue)))
        self.measured.setText(check.summary if check else "")
        self.measured.setVisible(check is not None)
        self.counts.setText("" if queue is None else f"Parts: {queue.remaining.summary}")
        self.estimate.setText("" if queue is None else queue.remaining.estimate)
        self.show_why_empty()

    def show_why_empty(self) -> None:
        queue, gap = self.questions, words.left_out(self._session.snapshot)
        if queue is None:
            title, advice = "Comparing the voices…", ""
        elif gap:
            title, advice = "Nothing to review so far", gap
        elif queue.only is Only.ALL:
            title, advice = FILTERS[queue.only][1], "Every part has been heard or skipped."
        else:
            title, advice = FILTERS[queue.only][1], "Choose “All questions” to go on."
        self.empty.title.setText(title)
        self.empty.advice.setText(advice)

    def show_question(self, question: Question) -> None:
        """Show a question's words. The cards' players are empty until their audio has been loaded."""
        self.question.setText(question.text)
        self.reason.setText(why(question))
        self.voice.title.setText("The voice in question")
        self.voice.detail.setText(words.part_title(self._session.snapshot, question.part))
        for place, card in enumerate(self.candidates):
            card.setVisible(place < len(question.candidates))
        for card, candidate in zip(self.candidates, question.candidates):
            card.title.setText(candidate.singer.label)
            card.detail.setText(f"{words.STRENGTHS[candidate.strength]} · {percent(candidate.score)}")
        for card in (self.voice, *self.candidates):
            card.player.show_audio(None)


def _question_cell(question: Question) -> Cell:
    if question.topic is Topic.UNKNOWN:
        return Cell(question.text, hint=f"{question.guess.singer.label}?" if question.guess else "")
    return Cell(question.text, Tone.TEXT if question.topic is Topic.UNHEARD else Tone.SUGGESTED)


def _match_cell(question: Question) -> Cell:
    return words.strength_cell(question.guess.strength, question.guess.score) if question.guess else Cell()
