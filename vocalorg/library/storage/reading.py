"""Turn the catalogue's rows into records: locations, recordings with their parts, and performances."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from vocalorg.audio.tags import Tags
from vocalorg.audio.transfer import Channels
from vocalorg.library.analysis.attribution import attribute, inherit
from vocalorg.library.analysis.part_models import PartModels, transfer_of
from vocalorg.library.model.performance import Performance
from vocalorg.library.model.records import Decision, Kind, Location, Recording, Status
from vocalorg.library.storage.performances import Link, join_links

ModelFinder = Callable[[str, Sequence[Decision]], PartModels | None]
"""Gives the parts of the recording with a content hash, after these decisions; None if it is unanalysed."""
DecisionsByRow = dict[tuple[Any, ...], Decision]

NAMES_LEFT_BEHIND = (
    "It has replaced named audio of which it is no copy, so those names do not apply to it. "
    "Put the old file back, or name this one."
)
NO_PARTS = PartModels(0.0, (), ())
NO_TAGS = Tags()
KINDS = {kind.value: kind for kind in Kind}
LISTED = "IN (SELECT value FROM json_each(:{}))"
OF_RECORDINGS, OF_FILES = LISTED.format("recordings"), LISTED.format("files")

_OVERWRITTEN = """
    FROM locations AS old JOIN locations AS new ON new.folder = old.folder AND new.path = old.path
    WHERE old.replaced AND NOT new.replaced"""
_RELATED = f"""
    SELECT second FROM copies WHERE first {OF_RECORDINGS}
    UNION SELECT first FROM copies WHERE second {OF_RECORDINGS}
    UNION SELECT new.recording {_OVERWRITTEN} AND old.recording {OF_RECORDINGS}
    UNION SELECT old.recording {_OVERWRITTEN} AND new.recording {OF_RECORDINGS}"""


class _Place(NamedTuple):
    """A row of the table of locations, with its whole path."""

    id: int
    folder: int
    path: str
    problem: str | None
    warning: str | None
    unread: bool
    online: bool
    hidden: bool
    replaced: bool
    size: int
    details: str | None


@dataclass
class Records:
    """The records that one reading produced."""

    entries: dict[int, Location | None] = field(default_factory=dict)
    """By location id. None stands for a location that is not to be shown."""
    recordings: dict[int, Recording] = field(default_factory=dict)
    performances: dict[int, Performance] = field(default_factory=dict)
    copies: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """As in `Snapshot.copies`."""


class Reader:
    """One reading of the catalogue: of all of it, or of what a change can have affected."""

    def __init__(
        self, db: sqlite3.Connection, touched: Collection[int] | None, known: DecisionsByRow
    ) -> None:
        """`touched` holds subjects of the table of touches, or is None to read everything.

        `known` is an earlier reader's `decisions_read`, from which unchanged rows take their records.
        """
        self._db, self._known = db, known
        self.decisions_read: DecisionsByRow = {}
        self._wanted: dict[str, str] | None = None
        if touched is not None:
            recordings = self._with_related({subject for subject in touched if subject > 0})
            files = [-subject for subject in touched if subject < 0]
            self._wanted = {"recordings": json.dumps(sorted(recordings)), "files": json.dumps(files)}
        self._rows = self._select(
            "SELECT id, content_hash, duration, replaces, title, artist, album, description, identifier "
            "FROM recordings",
            f"id {OF_RECORDINGS}",
        )

    @property
    def hashes(self) -> list[str]:
        """The content hashes of the recordings that are being read."""
        return [row[1] for row in self._rows]

    def read(self, models_of: ModelFinder) -> Records:
        places, stored = self._places(), self._decisions()
        records = Records(performances=self._performances(stored))
        _add_entries(records.entries, places[None], None, Status.PENDING)
        for key, content_hash, duration, replaces, *tags in self._rows:
            said: Sequence[Decision] = stored.get(key, ())
            dormant: Sequence[Decision] = ()
            if performance := records.performances.get(key):
                said = inherit(
                    key, performance, (d for copy in performance.spans for d in stored.get(copy, ()))
                )
                dormant = [decision for decision in said if decision.overruled_on in performance.spans]
                said = [decision for decision in said if decision.overruled_on not in performance.spans]
            models = models_of(content_hash, said)
            status = models.status(duration) if models else Status.PENDING
            models = models or _awaited(said)
            parts, unplaced, superseded = attribute(key, models, said)
            if superseded:
                applied = {decision.id for part in parts for decision in part.names + part.rejections}
                said = [decision for decision in said if decision.id in applied or decision not in superseded]
            paths = _add_entries(records.entries, places[key], key, status)
            records.recordings[key] = Recording(
                id=key,
                content_hash=content_hash,
                duration=duration,
                tags=Tags(*tags) if any(tags) else NO_TAGS,
                path=paths[0] if paths else places[key][-1].path if places[key] else "",
                paths=paths,
                status=status,
                sung=models.sung,
                parts=parts,
                transfer=transfer_of(said),
                channels=models.channels,
                programmes=models.programmes,
                decisions=tuple(said),
                unplaced=unplaced,
                overruled=(*dormant, *superseded),
                replaces=replaces,
            )
        _rank_copies(records, places)
        _warn_of_names_left_behind(records, places)
        return records

    def _with_related(self, recordings: set[int]) -> set[int]:
        """Add the recordings whose records depend on these: copies, and others that had the same file."""
        latest = set(recordings)
        while latest:
            rows = self._db.execute(_RELATED, {"recordings": json.dumps(sorted(latest))})
            latest = {key for (key,) in rows if key is not None} - recordings
            recordings |= latest
        return recordings

    def _select(self, query: str, condition: str, order: str = "rowid") -> list[Any]:
        if self._wanted is None:
            return self._db.execute(f"{query} ORDER BY {order}").fetchall()
        return self._db.execute(f"{query} WHERE {condition} ORDER BY {order}", self._wanted).fetchall()

    def _places(self) -> dict[int | None, list[_Place]]:
        folders = self._db.execute("SELECT id, path FROM folders")
        roots = {key: os.path.join(os.fsdecode(path), "") for key, path in folders}
        places = defaultdict(list)
        for recording, key, folder, path, *rest in self._select(
            f"SELECT recording, {', '.join(_Place._fields)} FROM locations",
            f"id {OF_FILES} OR recording {OF_RECORDINGS}",
        ):
            places[recording].append(_Place(key, folder, roots[folder] + os.fsdecode(path), *rest))
        return places

    def _decisions(self) -> dict[int, list[Decision]]:
        """The decisions as they are stored, by the recording that they were made on."""
        decisions = defaultdict(list)
        query = f"SELECT {_DECISION_COLUMNS} FROM decisions"
        # The unary plus keeps SQLite from walking the whole index of `sequence` to find a few rows.
        for row in self._select(query, f"recording {OF_RECORDINGS}", order="+sequence, rowid"):
            decision = self.decisions_read[row] = self._known.get(row) or _decision(row)
            decisions[decision.recording].append(decision)
        return decisions

    def _performances(self, stored: Mapping[int, Sequence[Decision]]) -> dict[int, Performance]:
        rows = self._select("SELECT first, second, delay FROM copies", f"first {OF_RECORDINGS}")
        if not rows:
            return {}
        ids = {row[1]: row[0] for row in self._rows}
        denied = {
            frozenset((key, ids[decision.value]))
            for key, decisions in stored.items()
            for decision in decisions
            if decision.kind is Kind.NOT_A_COPY and decision.value in ids
        }
        return join_links([Link(*row) for row in rows], denied, {row[0]: row[2] for row in self._rows})


def _awaited(said: Sequence[Decision]) -> PartModels:
    """Stand in for the parts of a recording that is not analysed, with the programmes that people implied."""
    if not said:
        return NO_PARTS
    is_apart = any(decision.programme for decision in said)
    channels = transfer_of(said).channels or (Channels.APART if is_apart else Channels.MIX)
    return replace(NO_PARTS, channels=channels, programmes=channels.numbers)


_DECISION_COLUMNS = (
    "start, end, recording, id, kind, value, singer, who, made, overruled_on, programme, sequence"
)


def _decision(row: tuple[Any, ...]) -> Decision:
    start, end, recording, key, kind, value, singer, who, made, overruled_on, programme, sequence = row
    return Decision(
        start,
        end,
        recording,
        programme=programme,
        id=key,
        kind=KINDS[kind],
        value=value,
        singer=singer,
        who=who,
        when=made,
        made_on=recording,
        overruled_on=overruled_on,
        sequence=sequence,
    )


def _add_entries(
    entries: dict[int, Location | None], places: Sequence[_Place], recording: int | None, analysed: Status
) -> tuple[str, ...]:
    """Enter one recording's locations, and return the paths that are shown."""
    # Where a recording has moved, its old places are not shown as missing files.
    moved = recording and len(places) > 1 and any(place.online and not place.hidden for place in places)
    paths = []
    for place in places:
        if place.hidden or place.replaced or (moved and not place.online):
            entries[place.id] = None
            continue
        if not place.online:
            entries[place.id] = Location(
                place.id,
                place.folder,
                place.path,
                Status.OFFLINE,
                recording,
                None,
                details_json=place.details,
            )
        else:
            status = Status.UNREADABLE if place.problem else Status.PENDING if place.unread else analysed
            entries[place.id] = Location(
                place.id,
                place.folder,
                place.path,
                status,
                recording,
                place.problem,
                place.warning,
                place.details,
            )
        paths.append(place.path)
    return tuple(paths)


def _rank_copies(records: Records, places: Mapping[int | None, Sequence[_Place]]) -> None:
    """List the visible copies of each performance, with the one that is to represent it first."""

    def rank(key: int) -> tuple[bool, int, bool, float, int]:
        recording = records.recordings[key]
        sizes = [p.size for p in places[key] if p.online and not p.hidden and not p.problem]
        # Bytes a second stand in for quality, rounded so that a tag or a header does not decide.
        rate = float(f"{max(sizes, default=0) / max(recording.duration, 1.0):.2g}")
        return not recording.parts, -len(recording.programmes), not sizes, -rate, key

    for key, performance in records.performances.items():
        if key == min(performance.spans):
            visible = tuple(sorted((k for k in performance.spans if records.recordings[k].paths), key=rank))
            if len(visible) > 1:
                records.copies.update(dict.fromkeys(visible, visible))


def _warn_of_names_left_behind(records: Records, places: Mapping[int | None, Sequence[_Place]]) -> None:
    """Give a warning to each file that has overwritten named audio, unless that audio has only moved."""
    lost: dict[str, list[Recording]] = defaultdict(list)
    for key, recording in records.recordings.items():
        if not recording.paths and recording.singers:
            for place in places[key]:
                if place.replaced:
                    lost[place.path].append(recording)
    if not lost:
        return
    for key, location in records.entries.items():
        if location and location.recording and location.path in lost:
            now = records.recordings[location.recording]
            copies = records.performances[now.id].spans if now.id in records.performances else {}
            if not all(old.id in copies or _has_been_reviewed(now, old) for old in lost[location.path]):
                warning = " ".join(filter(None, [location.warning, NAMES_LEFT_BEHIND]))
                records.entries[key] = replace(location, warning=warning)


def _has_been_reviewed(now: Recording, old: Recording) -> bool:
    """Whether a person has said who sings, or who does not, in the recording that overwrote `old`."""
    judged = {decision.singer for decision in now.decisions if decision.kind is Kind.SINGER}
    # Audio that was in the library before it took this file's place may have brought its names along.
    arrived_here = now.replaces is not None and now.id > old.id
    return bool(judged) if arrived_here else judged.issuperset(old.singers)
