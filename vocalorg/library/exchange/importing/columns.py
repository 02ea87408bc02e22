"""Deciding which column of a sheet plays which role, from its heading, its cells and the user's choices."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from vocalorg.audio.files import is_audio_name
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.importing.times import is_time, is_time_range
from vocalorg.library.model.names import name_key


class Role(StrEnum):
    """What the cells of a column say."""

    FILE = "file"
    FOLDER = "folder"
    IDENTIFIER = "identifier"
    CONTENT_HASH = "content_hash"
    SINGER = "singer"
    START = "start"
    END = "end"
    DURATION = "duration"
    TIMES = "times"  # the start and the end in one cell
    CHANNEL = "channel"  # "left" or "right", on a half-track tape
    KIND = "kind"
    TITLE = "title"
    NOTE = "note"
    SINGER_ID = "singer_id"
    STATE = "state"
    WHO = "who"
    WHEN = "when"
    ALBUM = "album"  # used only to measure accuracy
    IGNORE = "ignore"


ColumnChoices = Mapping[str, str | Sequence[str]]
"""The user's choices: for a role, the heading of its column or columns. An empty heading means none."""

LOCATING = (Role.FILE, Role.IDENTIFIER, Role.CONTENT_HASH)
"""The roles by which a row can point to a recording."""
REPEATABLE = (Role.SINGER, Role.FOLDER, Role.IGNORE)
"""The roles that several columns can have at once."""

_HEADINGS = {
    Role.FILE: "path, file path, full path, file, file name, audio file, files, recording, relative path, "
    "sound file, begin path, begin file",
    Role.FOLDER: "folder, folder name, folder path, subfolder, directory, dir",
    Role.IDENTIFIER: "identifier, archive identifier, archive id, catalogue number, catalog number, "
    "shelf mark, call number, accession number, shelf number, class mark, catalogue no, catalog no, cat no, "
    "call no, accession no, reference number, reference code, ref no",
    Role.CONTENT_HASH: "content hash",
    Role.SINGER: "singer, singer name, singers, vocalist, performer, artist, artist name, vocalists, "
    "performers, performer name, artists, sung by, performed by",
    Role.START: "start, start time, begin, begin time, time start, starts, starts at, start at",
    Role.END: "end, end time, time end, ends, ends at, end at, stop, stop time, finish, finish time",
    Role.CHANNEL: "channel, programme",
    Role.KIND: "kind",
    Role.TITLE: "song title, track title, item title, title, song name, song",
    Role.NOTE: "note, notes, comment, comments, remark, remarks",
    Role.SINGER_ID: "singer id",
    Role.STATE: "state",
    Role.WHO: "who",
    Role.WHEN: "when",
    Role.ALBUM: "album",
}
"""The headings that give a column its role, best first."""
_HEADINGS_OF_TIMES = {
    Role.START: "from, time from, from time, in, time in, in point, onset, tmin, time stamp, time code",
    Role.END: "to, time to, to time, until, out, time out, out point, offset, tmax",
    Role.DURATION: "duration, length, dur, running time",
}
"""Headings that give a role only if the cells hold times, since "From" may also head a county."""
_UNITS = r"\b(?:in )?(?:h|hh|m|mm|mins?|minutes?|s|ss|secs?|seconds?|ms|msecs?|milliseconds?)\b"
_TIME_WORD = re.compile(r"\b(?:start|begin|end|stop|time|timing|position|offset|cue|counter)")
_FOLDER_WORD = re.compile(r"\b(?:box|tape|reel|dis[ck]|cd|cassette|volume|collection|location|folder|path)\b")
_PART_OF_A_NAME = re.compile(r"\b(?:first|last|given|family|sur|fore) ?name")
_NAME_WORD = re.compile(
    r"\b(?:sur|fore|last|first)?name|sing|vocal|perform|artist|informant|contributor|sung"
)


@dataclass(frozen=True)
class SheetColumn:
    """One column of an imported sheet, and how it is read."""

    heading: str
    role: Role | None = None
    """It is None for a column that is not read, unless the user chose `Role.IGNORE` for it."""
    remark: str = ""
    """A warning about a column that is not read, although it looks like a time, a folder or a name."""
    may_hold_times: bool = False
    """Whether it may say where each row starts. Rows that depend on that wait for the user's choice."""


@dataclass(frozen=True)
class SheetLayout:
    """How a sheet was read, for showing in the preview."""

    columns: tuple[SheetColumn, ...]
    sheet: str = ""
    """The name of the workbook's sheet that was read. It is empty for a CSV file."""
    other_sheets: tuple[str, ...] = ()
    """The workbook's other sheets that have anything in them. Each needs an import of its own."""

    @property
    def remarks(self) -> list[str]:
        """The sentences that tell the user what was not read."""
        remarks = [column.remark for column in self.columns if column.remark]
        if self.other_sheets:
            others = ", ".join(f"“{name}”" for name in self.other_sheets)
            remarks.append(f"Only the sheet “{self.sheet}” is read, and not {others}.")
        return remarks


def _keys_by_rank(headings: Mapping[Role, str]) -> dict[str, tuple[Role, int]]:
    return {
        name.replace(" ", ""): (role, rank)
        for role, names in headings.items()
        for rank, name in enumerate(names.split(", "))
    }


_KEYS, _KEYS_OF_TIMES = _keys_by_rank(_HEADINGS), _keys_by_rank(_HEADINGS_OF_TIMES)


def _words(heading: str) -> str:
    """Return the words of a heading in lower case, however they were joined: "StartTime", "start_time"."""
    return " ".join(re.findall(r"[^\W_]+", name_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading))))


def _key(heading: str) -> str:
    """Return one key for "File name" and "Filename (full)", and one for "Singer 1" and "Singer 2"."""
    words = _words(re.sub(r"\([^()]*\)", "", heading))
    key = re.sub(_UNITS, "", words).replace(" ", "")
    numbered = _KEYS.get(key.rstrip("0123456789"))
    return key.rstrip("0123456789") if numbered and numbered[0] is Role.SINGER else key


def seconds_per_unit(heading: str) -> float:
    """Return the unit in which a heading says that its plain numbers count, such as 0.001 for "(ms)"."""
    units = set(re.findall(_UNITS.replace("(?:in )?", ""), _words(heading)))
    if units and units <= {"ms", "msec", "msecs", "millisecond", "milliseconds"}:
        return 0.001
    return 60.0 if units & {"m", "mm", "min", "mins", "minute", "minutes"} else 1.0


def _has_unreadable_unit(heading: str) -> bool:
    words = set(_words(heading).split())
    hours_only = bool(words & {"h", "hh", "hours"}) and not words & {"s", "ss"}
    return hours_only or bool(words & {"sample", "samples", "frame", "frames"})


def chosen_roles(choices: ColumnChoices) -> dict[Role, list[str]]:
    """Check the user's choices, and return the headings chosen for each role."""
    chosen: dict[Role, list[str]] = {}
    for name, headings in choices.items():
        key = _key(name)
        role = next((role for role in Role if _key(role) == key), None) or _KEYS.get(key, (None,))[0]
        if role is None:
            raise VocalorgError(f"“{name}” is not a column's role. The roles are {', '.join(Role)}.")
        chosen.setdefault(role, []).extend(
            filter(None, [headings] if isinstance(headings, str) else headings)
        )
    return chosen


def roles_by_heading(header: Sequence[str], chosen: Mapping[Role, Sequence[str]]) -> dict[int, Role]:
    """Return the role of each place in a header, as far as the user's choices and the headings settle it."""
    by_choice = {name_key(heading): role for role, headings in chosen.items() for heading in headings}
    roles = {place: by_choice[key] for place, key in enumerate(map(name_key, header)) if key in by_choice}
    keys = {
        place: _key(heading)
        for place, heading in enumerate(header)
        if place not in roles
        and _key(heading) in _KEYS
        and not _has_unreadable_unit(heading)
        and not _PART_OF_A_NAME.search(_words(heading))
    }
    best: dict[Role, str] = {}
    for place in sorted(keys, key=lambda place: (_KEYS[keys[place]], "(" in header[place])):
        # "Singer 2" is read beside "Singer 1", but "Singer (age)" is not read beside "Singer".
        role, unnumbered = _KEYS[keys[place]][0], _words(header[place]).rstrip("0123456789 ")
        if role not in chosen and best.setdefault(role, unnumbered) == unnumbered:
            roles[place] = role
    return roles


def read_columns(
    header: Sequence[str],
    cells: Sequence[Sequence[str]],
    chosen: Mapping[Role, Sequence[str]],
    folder_kinds: Collection[str],
) -> list[SheetColumn]:
    """Return how each column is read. `cells` holds a sample of each column's cells that are not empty.

    `folder_kinds` are the library's folder names as `folder_kind` gives them.
    """
    roles = roles_by_heading(header, chosen)
    _part_folder_from_file(roles, header, cells, chosen)
    for place, heading in enumerate(header):
        role = None if place in roles else _role_by_cells(heading, cells[place], folder_kinds)
        if role and role not in chosen and (role in REPEATABLE or role not in roles.values()):
            roles[place] = role
    # The start and the end are read from their own columns if there are any, and a length needs a start.
    timed = Role.START in roles.values()
    spare = (
        {Role.TIMES, *([Role.DURATION] if Role.END in roles.values() else [])} if timed else {Role.DURATION}
    )
    roles = {place: role for place, role in roles.items() if role not in spare or role in chosen}
    return [
        SheetColumn(heading, roles[place])
        if place in roles
        else _unread(heading, cells[place], roles.values())
        for place, heading in enumerate(header)
    ]


def folder_kind(name: str) -> str:
    """Return one key for "Box 3" and "box12": the name without its numbers, unless it has nothing else."""
    return re.sub(r"[\W\d_]", "", name_key(name)) or name


def _part_folder_from_file(
    roles: dict[int, Role], header: Sequence[str], cells: Sequence[Sequence[str]], chosen: Collection[Role]
) -> None:
    """In a sheet headed "Path, File", take the path for a folder if only the other column holds files."""
    files = [place for place, heading in enumerate(header) if _KEYS.get(_key(heading), ("",))[0] is Role.FILE]
    named = [place for place in files if place not in roles and any(map(is_audio_name, cells[place]))]
    for place in files if named and Role.FILE not in chosen else ():
        if roles.get(place) is Role.FILE and not any(map(is_audio_name, cells[place])):
            roles[named[0]] = Role.FILE
            if Role.FOLDER in chosen:
                del roles[place]
            else:
                roles[place] = Role.FOLDER


def _role_by_cells(heading: str, cells: Sequence[str], folder_kinds: Collection[str]) -> Role | None:
    if _hold_times(cells) and _key(heading) in _KEYS_OF_TIMES and not _has_unreadable_unit(heading):
        return _KEYS_OF_TIMES[_key(heading)][0]
    if _mostly([is_time_range(cell) and ":" in cell for cell in cells]):
        return Role.TIMES
    if _FOLDER_WORD.search(_words(heading)):
        names = [re.split(r"[\\/]", cell.rstrip("\\/"))[-1] for cell in cells]
        if any(folder_kind(text) in folder_kinds for name in names for text in (name, f"{heading} {name}")):
            return Role.FOLDER
    return None


def _hold_times(cells: Sequence[str]) -> bool:
    years = all(re.fullmatch("(?:18|19|20)[0-9]{2}", cell) for cell in cells)
    return not years and _mostly([is_time(cell) for cell in cells])


def _mostly(answers: Sequence[bool]) -> bool:
    return sum(answers) > len(answers) / 2


def _unread(heading: str, cells: Sequence[str], roles: Collection[Role]) -> SheetColumn:
    """Describe a column that has no role, with a remark if it looks as if it should have one."""
    words, known_as = _words(heading), _KEYS.get(_key(heading)) or _KEYS_OF_TIMES.get(_key(heading))
    role = known_as[0] if known_as else None
    clocks = _mostly([":" in cell and (is_time(cell) or is_time_range(cell)) for cell in cells])
    time_like = clocks or (_hold_times(cells) and bool(_TIME_WORD.search(words) or role is Role.DURATION))
    time_like = time_like or (bool(cells) and _key(heading) in _KEYS and role in (Role.START, Role.END))
    if not cells or role is Role.FILE or (time_like and Role.START in roles and Role.END in roles):
        return SheetColumn(heading)
    if time_like:
        undecided = role is not Role.DURATION and Role.START not in roles and Role.TIMES not in roles
        remark = f"“{heading}” looks like times, but is not read."
        return SheetColumn(heading, remark=remark, may_hold_times=undecided)
    if _FOLDER_WORD.search(words):
        return SheetColumn(heading, remark=f"“{heading}” may name folders, but is not read.")
    if _NAME_WORD.search(words):
        return SheetColumn(heading, remark=f"“{heading}” may hold singers' names, but is not read.")
    return SheetColumn(heading)
