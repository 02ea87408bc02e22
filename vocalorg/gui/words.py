"""The wording and the cells that several views share, so that each thing is shown in one way."""

import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from vocalorg.audio.transfer import SIDE_NAMES, Channels, speed_text
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.cells import Cell
from vocalorg.library import (
    Cluster,
    Grouping,
    Item,
    Location,
    Part,
    Recording,
    Singer,
    Snapshot,
    State,
    Status,
    Strength,
    Suggestion,
)
from vocalorg.library.model.log import note_of, title_of
from vocalorg.library.model.names import name_key
from vocalorg.library.model.paths import is_under, readable
from vocalorg.library.model.records import Decision, programme_of
from vocalorg.timeline import SegmentKind, Span, clock
from vocalorg.wording import counted, percent

STATUSES = {
    Status.PENDING: Cell("Waiting", Tone.MUTED, "clock-outline"),
    Status.ANALYSED: Cell("Analysed", Tone.MUTED),
    Status.NO_VOCALS: Cell("No vocals", Tone.MUTED, "microphone-off"),
    Status.TOO_SHORT: Cell("Too short", Tone.MUTED, "timer-sand-empty"),
    Status.UNREADABLE: Cell("Unreadable", Tone.BAD, "alert-circle-outline", Tone.BAD),
    Status.OFFLINE: Cell("Offline", Tone.WARNING, "lan-disconnect", Tone.WARNING),
}
STATES = {
    State.ACCEPTED: Cell("Unheard", icon="ear-hearing-off"),
    State.IMPORTED: Cell("Imported", icon="tag-outline", icon_tone=Tone.ACCENT),
    State.CONFIRMED: Cell("Confirmed", icon="check-circle", icon_tone=Tone.GOOD),
}
"""The word and icon for each state of a name, from the least certain to the most."""
RULED_OUT = Cell("Ruled out", icon="close-circle-outline")
SUGGESTED, GROUPED = "Suggested", "Grouped"
STRENGTHS = {Strength.STRONG: "Strong", Strength.POSSIBLE: "Possible", Strength.WEAK: "Weak"}
COHESIONS = {Strength.STRONG: "very alike", Strength.POSSIBLE: "fairly alike", Strength.WEAK: "loosely alike"}
KINDS = {SegmentKind.VOCAL: "Sung", SegmentKind.NON_VOCAL: "Not sung", SegmentKind.SPEECH: "Speech"}
_ACCENTS = re.compile("[\u0300-\u036f]")


def folded(text: str) -> str:
    """Return text without case or accents, for searching and sorting."""
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", name_key(text)))


def file_name(path: str | os.PathLike[str]) -> str:
    return readable(os.path.basename(path) or path)


def folder_name(snapshot: Snapshot, path: str, added_as: int = 0) -> str:
    """Return the path of a file's folder, starting from the folder that was added to the library."""
    folder = os.path.dirname(path)
    known = [snapshot.folders[added_as]] if added_as in snapshot.folders else snapshot.folders.values()
    added = next((each.path for each in known if is_under(folder, each.path)), folder)
    return readable(folder.removeprefix(os.path.dirname(added)).lstrip(os.sep))


def sentence(cause: str) -> str:
    """Turn the cause in an error message into a sentence, with a capital letter and a full stop."""
    return readable(cause[:1].upper() + cause[1:].removesuffix(".") + ".")


def left_out(snapshot: Snapshot) -> str:
    """Return a sentence on how many files still await analysis, or an empty string if none does."""
    waiting = snapshot.statuses[Status.PENDING]
    return f"This leaves out {counted(waiting, 'file')} not analysed yet." if waiting else ""


def searchable(path: str, recording: Recording | None) -> str:
    """Return the folded text in which a search looks for a file: its path, tags, identifier and log."""
    if recording is None:
        return folded(path)
    tags = recording.tags
    text = f"{path} {tags.title} {tags.artist} {tags.album} {tags.description}"
    if recording.decisions:
        text += f" {title_of(recording)} {note_of(recording)}"
    return folded(f"{text} {recording.identifier}")


def status_cell(location: Location) -> Cell:
    """Return a file's status, with the problem or warning that it has as the hint."""
    if location.warning and location.status not in (Status.UNREADABLE, Status.OFFLINE):
        return Cell("Warning", Tone.WARNING, "alert-outline", Tone.WARNING, hint=location.warning)
    return replace(STATUSES[location.status], hint=location.problem or "")


def title(recording: Recording | None, path: str = "") -> str:
    """Return a file's name, which is often its shelf mark, followed by any different embedded title."""
    name = file_name(path or (recording.path if recording else ""))
    embedded = recording.tags.title if recording else ""
    return f"{name} · {embedded}" if embedded and embedded not in name else name


def span(passage: Span) -> str:
    """Return the times of a passage, and its channel if it is on a half-track tape."""
    return f"{clock(passage.start)}–{clock(passage.end)} {SIDE_NAMES.get(programme_of(passage), '')}".rstrip()


def transfer(recording: Recording) -> str:
    """Say how a recording is heard, such as "Right channel only · 104% speed", or nothing if as it plays."""
    channels, speed = recording.channels, recording.transfer.speed
    facts = {
        f"{channels.capitalize()} channel only": channels in (Channels.LEFT, Channels.RIGHT),
        "Half-track": channels is Channels.APART,
        "Channels mixed": recording.transfer.channels is Channels.MIX,
        f"{speed_text(speed)} speed": speed != 1,
    }
    return " · ".join(text for text, holds in facts.items() if holds)


def part_title(snapshot: Snapshot, part: Part) -> str:
    recording = snapshot.recordings.get(part.recording)
    if recording is None:
        return ""
    times = span(part) if len(recording.parts) > 1 else ""
    return " · ".join(filter(None, [title_of(recording, part), title(recording), times]))


def part_cell(snapshot: Snapshot, part: Part) -> Cell:
    """Return the cell that lists a part. Its times stand at the right edge, where they are never cut off."""
    recording = snapshot.recordings.get(part.recording)
    if recording is None:
        return Cell()
    logged = title_of(recording, part)
    return Cell(
        logged or title(recording),
        hint=title(recording) if logged else "",
        count=span(part) if len(recording.parts) > 1 else "",
        badge="content-copy" if part.recording in snapshot.copies else "",
        tip="\n".join(filter(None, [logged, note_of(recording, part), readable(recording.path)])),
    )


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 59.5:
        return f"{round(seconds)} s"
    return f"{minutes} min" if minutes < 60 else f"{minutes // 60:,} h {minutes % 60} min"


def moment(when: datetime | str) -> str:
    return f"{(datetime.fromisoformat(when) if isinstance(when, str) else when).astimezone():%Y-%m-%d %H:%M}"


def ago(when: datetime) -> str:
    seconds = (datetime.now(UTC) - when).total_seconds()
    if seconds < 60:
        return "just now"
    return f"{duration(seconds)} ago" if seconds < 3600 else moment(when)


def names_in(of: Recording | Part | Item) -> Sequence[Decision]:
    if isinstance(of, Part | Item):
        return of.names
    return [*(name for part in of.parts for name in part.names), *of.unplaced] if of.decisions else ()


def weakest_state(names: Sequence[Decision]) -> State:
    """Return the least certain state among some names, so that a confirmed part hides no unheard one."""
    given = {name.value for name in names}
    return next(state for state in STATES if state in given)


def open_suggestion(snapshot: Snapshot, grouping: Grouping | None, part: Part) -> Suggestion | None:
    """Return the suggestion for a part, unless a person has decided about the part since it was made."""
    part = (part.recording in snapshot.copies and snapshot.representative(part)) or part
    asked = grouping.suggestions.get(part.id) if grouping else None
    if asked is None or asked.singer.id not in snapshot.singers:
        return None
    return asked if (asked.part.names, asked.part.rejections) == (part.names, part.rejections) else None


def who(snapshot: Snapshot, grouping: Grouping | None, of: Recording | Part | Item | None) -> Cell:
    """Return a cell with the names that people gave, or else the suggested name. Its `tip` is the state."""
    if of is None:
        return Cell()
    names = [name for name in names_in(of) if name.singer in snapshot.singers]
    singers = [snapshot.singers[key] for key in dict.fromkeys(name.singer or 0 for name in names)]
    labels = ", ".join(singer.label for singer in singers)
    if any(singer.name for singer in singers):
        state = STATES[weakest_state(names)]
        return replace(state, text=labels, tip=state.text)
    for part in of.parts if isinstance(of, Recording) else [of] if isinstance(of, Part) else []:
        if asked := open_suggestion(snapshot, grouping, part):
            guess = f"{snapshot.singers[asked.singer.id].label}?"
            return Cell(guess, Tone.SUGGESTED, "help-circle-outline", Tone.SUGGESTED, tip=SUGGESTED)
    return Cell(labels, Tone.MUTED, "account-outline", tip=GROUPED) if labels else Cell()


def singer_of(snapshot: Snapshot, cluster: Cluster) -> Singer | None:
    """Return a cluster's singer in this snapshot, so that a new name shows before the next clustering."""
    first = cluster.members[0]
    now = snapshot.part(first.id)
    if now and now.names != first.names:
        return snapshot.singers.get(now.names[0].singer or 0) if now.names else None
    return snapshot.singers.get(cluster.singer.id) if cluster.singer else None


def cluster_title(snapshot: Snapshot, cluster: Cluster) -> str:
    singer = singer_of(snapshot, cluster)
    return singer.label if singer else f"Cluster {cluster.number}"


def strength_cell(strength: Strength, chance: float | None) -> Cell:
    bars = {Strength.STRONG: 3, Strength.POSSIBLE: 2, Strength.WEAK: 1}[strength]
    return Cell(
        STRENGTHS[strength],
        Tone.MUTED if strength is Strength.WEAK else Tone.TEXT,
        f"signal-cellular-{bars}",
        Tone.GOOD if strength is Strength.STRONG else Tone.MUTED,
        tip="" if chance is None else f"{percent(chance)} likely",
    )
