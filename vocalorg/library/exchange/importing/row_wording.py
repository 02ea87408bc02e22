"""Saying in a few words what a decision or a claim says, for the rows of a preview."""

from vocalorg.audio.transfer import SIDE_NAMES
from vocalorg.library.exchange.importing.claims import Claim
from vocalorg.library.exchange.importing.times import same_span
from vocalorg.library.model.ledger import Statement, Withdrawal
from vocalorg.library.model.records import Decision, Kind, State
from vocalorg.timeline import Span, clock

UNNAMED = "a voice with no name"
_ITEM_WORDS = {"": "one part", "speech": "an item of speech", "other": "an item without a voice"}
_PHRASES = {
    Kind.TITLE: "title “{}”",
    Kind.NOTE: "note “{}”",
    Kind.NOT_A_COPY: "not a copy",
    Kind.SEGMENT: "{}",
    Kind.SKIP: "skipped in review",
    Kind.CHANNELS: "channels: {}",
    Kind.SPEED: "speed: {} times the file's",
}


def describe(said: Claim | Decision | Statement, singer: str | None, duration: float) -> str:
    """Say what is said and where. `singer` is its singer's name, and `duration` its recording's."""
    if said.kind is Kind.SINGER:
        what = ("not " if said.value == State.REJECTED else "") + (singer or UNNAMED)
    elif said.kind is Kind.PART:
        what = _ITEM_WORDS.get(said.value, "no item")
    else:
        what = _PHRASES.get(said.kind, f"{said.kind} {{}}").format(" ".join(said.value.split())).strip()
    return place_of(what, said, duration)


def place_of(what: str, said: Claim | Decision | Statement | Withdrawal, duration: float) -> str:
    """Add to some words the channel and the times that they are about, unless that is the whole recording."""
    if said.programme:
        what = f"{what}, {SIDE_NAMES[said.programme]} channel"
    return what if same_span(said, Span(0.0, duration)) else f"{what}, {clock(said.start)}–{clock(said.end)}"
