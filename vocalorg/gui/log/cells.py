"""How an item of a log is worded, in the table and above the waveform."""

from dataclasses import replace

from vocalorg.gui import words
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.cells import Cell
from vocalorg.library import Item, ItemKind
from vocalorg.timeline import clock

KINDS = {
    ItemKind.SONG: Cell("Song", icon="music-note", icon_tone=Tone.ACCENT),
    ItemKind.SPEECH: Cell("Speech", icon="bullhorn-outline", icon_tone=Tone.WARNING),
    ItemKind.OTHER: Cell("Other", icon="sine-wave"),
}
DRAFT = "The machine's draft. Any edit makes it your decision."


def exact_time(seconds: float) -> str:
    """Format a time to a tenth of a second, such as 3:07.5."""
    whole, tenths = divmod(round(seconds * 10), 10)
    return f"{clock(whole)}.{tenths}"


def time_cell(item: Item, seconds: float) -> Cell:
    return _as_draft(item, Cell(exact_time(seconds)))


def kind_cell(item: Item) -> Cell:
    return _as_draft(item, KINDS[item.kind])


def _as_draft(item: Item, cell: Cell) -> Cell:
    return cell if item.decided else replace(cell, tone=Tone.SUGGESTED, icon_tone=Tone.SUGGESTED, tip=DRAFT)


def singers_cell(session: Session, item: Item) -> Cell:
    """Return the names that people gave an item, or else the name that is suggested for its part."""
    return words.who(session.snapshot, session.grouping, item.part or item)


def note_cell(item: Item) -> Cell:
    return Cell(" · ".join(item.note.splitlines()), Tone.MUTED, tip=item.note)


def lane_label(session: Session, item: Item) -> Cell:
    """Return what is written above an item in the waveform. Its `dot` is the number of the part's cluster."""
    who, part = singers_cell(session, item), item.part
    if part is None:
        return replace(KINDS[item.kind], text=item.title or who.text or KINDS[item.kind].text)
    if not part.recording:
        return Cell(f"Voice {part.voice_number + 1} of this file", Tone.MUTED)
    snapshot, grouping = session.snapshot, session.grouping
    if part.recording in snapshot.copies:
        part = snapshot.representative(part) or part
    cluster = grouping.cluster_of.get(part.id) if grouping else None
    number = cluster.number if cluster else 0
    hint = item.title or (f"Cluster {number}" if number else "")
    return replace(who, dot=number, hint=hint) if who.text else Cell(hint or "Unnamed voice", dot=number)
