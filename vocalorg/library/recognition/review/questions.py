"""The questions that Review asks, and the count of what is left."""

from dataclasses import dataclass
from enum import StrEnum

from vocalorg.library.model.records import Part, Singer
from vocalorg.library.recognition import answers
from vocalorg.library.recognition.answers import Candidate
from vocalorg.library.recognition.results import Reason


class Topic(StrEnum):
    """What a question is about."""

    UNHEARD = "unheard"  # the part has a name that nobody has confirmed
    SUGGESTION = "suggestion"  # it has no name, but there is a reason to think of one singer
    UNKNOWN = "unknown"  # it has no name, and no known singer is likely
    SAME_SINGER = "same-singer"  # its singer may be another singer of the library


class Only(StrEnum):
    """A way to narrow the queue."""

    ALL = "all"
    UNHEARD = "unheard"
    UNNAMED = "unnamed"
    UNNAMED_CLUSTERS = "unnamed-clusters"  # the best question about each cluster that has no name
    SKIPPED = "skipped"
    SPOT_CHECK = "spot-check"  # what is left of the latest spot check, in the order in which it was drawn


@dataclass(frozen=True, kw_only=True)
class Question:
    """A part for a person to hear, with the singers whom it may be."""

    part: Part
    topic: Topic
    candidates: tuple[Candidate, ...]
    """Up to three singers, the likeliest first. `guess` is always one of them."""
    guess: Candidate | None
    """The singer to whom a yes agrees: the part's unheard name, or else the machine's guess."""
    reason: Reason | None = None
    """Why this singer is asked about, if it is for more than the sound of the part."""
    present: tuple[Singer, ...] = ()
    """The singers whom the part has now."""
    settles: float = 0.0
    """How many other parts the answer can be expected to put right."""

    @property
    def text(self) -> str:
        """The question as a sentence."""
        present = " and ".join(singer.label for singer in self.present)
        if self.topic is Topic.UNKNOWN or self.guess is None:
            return "Who is this?"
        if self.topic is Topic.SAME_SINGER:
            return f"Are {present} and {self.guess.singer.label} the same singer?"
        return f"Is this {present if self.topic is Topic.UNHEARD else self.guess.singer.label}?"


def topic_of_guess(chance: float) -> Topic:
    """Return what is asked of a part with no name, whose likeliest singer has this chance."""
    return Topic.SUGGESTION if chance >= answers.POSSIBLE else Topic.UNKNOWN


@dataclass(frozen=True, kw_only=True)
class Remaining:
    """How far a collection is from being finished. Each part is heard, unheard or unnamed."""

    heard: int = 0
    """The parts whose singer a person has confirmed."""
    unheard: int = 0
    """The parts with a name that was imported, or given to several parts at once."""
    unnamed: int = 0
    skipped: int = 0
    """The unheard and unnamed parts that a person has passed over."""
    wrong_names: float = 0.0
    """The expected number of unheard names that are wrong."""
    wrong_guesses: float = 0.0
    """The expected number of unnamed parts whose likeliest singer is wrong, or that have none."""

    @property
    def parts(self) -> int:
        return self.heard + self.unheard + self.unnamed

    @property
    def accuracy(self) -> float:
        """The expected share of all parts that have the right name or the right guess."""
        return 1 - (self.wrong_names + self.wrong_guesses) / max(self.parts, 1)

    @property
    def summary(self) -> str:
        """The counts in a line."""
        skipped = f" ({self.skipped:,} skipped)" if self.skipped else ""
        return f"{self.heard:,} heard, {self.unheard:,} unheard, {self.unnamed:,} unnamed{skipped}"

    @property
    def estimate(self) -> str:
        """The estimates in a sentence, or nothing once every part has been heard."""
        shares = [
            f"{round(wrong):,} of the {what}"
            for wrong, count, what in (
                (self.wrong_names, self.unheard, "unheard names"),
                (self.wrong_guesses, self.unnamed, "guesses"),
            )
            if count
        ]
        if not shares:
            return ""
        if not self.heard and not self.unheard:
            return "No singer is known yet."
        right = min(self.accuracy, 0.99)
        return f"About {' and '.join(shares)} are wrong, which leaves {right:.0%} of all parts right."
