"""Operations on singers themselves."""

from collections.abc import Iterable, Sequence

from vocalorg.errors import VocalorgError
from vocalorg.library.decisions.edit import Edit
from vocalorg.library.decisions.history import History
from vocalorg.library.model.names import LONGEST_NAME, name_key, tidy_name
from vocalorg.library.model.records import Decision, Passage, Recording, Singer, State


class NameTakenError(VocalorgError):
    """A singer cannot be given a name because `other` has it already."""

    def __init__(self, other: Singer) -> None:
        self.other = other
        super().__init__(
            f"There is already a singer called “{other.label}”. Merge the two, or keep namesakes."
        )


def merge(edit: Edit, source: Singer, target: Singer) -> None:
    """Hand all that was said of one singer to another. Where both were named, the surer word counts."""
    if source.id == target.id:
        return
    if target.name and not source.name:
        edit.mark_unheard(source)
    elif source.name and not target.name:
        edit.change_singer(target, name=source.name)  # now, while only its own decisions are affected
    query = "SELECT DISTINCT recording FROM decisions WHERE singer = ?"
    recordings = {key for (key,) in edit.db.execute(query, (source.id,))}
    performances = edit.snapshot.performances
    recordings |= {copy for key in recordings if key in performances for copy in performances[key].spans}
    for key in sorted(recordings):
        recording = edit.recording(key)
        said = [decision for decision in recording.decisions if decision.singer in (source.id, target.id)]
        for decision in (decision for decision in said if decision.made_on == key):
            rests = _still_said(recording, decision, said)
            if rests != [decision] and edit.withdraw(decision):
                for rest in rests:
                    edit.repeat(decision, rest, target.id)
    for (key,) in edit.db.execute("SELECT id FROM decisions WHERE singer = ?", (source.id,)).fetchall():
        edit.reassign(key, target)
    query = "SELECT name, notes, authority FROM singers WHERE id = ?"
    name, notes, authority = edit.db.execute(query, (target.id,)).fetchone()
    # A singer has room for one authority link, so a second is kept in the notes.
    second_link = source.authority if authority not in ("", source.authority) else ""
    notes = "\n\n".join(filter(None, [notes, source.notes, second_link])).strip()
    edit.change_singer(target, notes=notes, authority=authority or source.authority)
    edit.respell(target, name or source.name, source.name, *source.spellings)
    edit.absorb(source, into=target)


def _still_said(recording: Recording, decision: Decision, said: Sequence[Decision]) -> list[Passage]:
    """Where a decision stands once two singers are one.

    "Not the one, but the other" then says nothing, and a cluster's name adds nothing to a part's own.
    """
    if decision.is_name and decision.state is not State.ACCEPTED:
        return [decision]
    surer = [d for d in said if d.is_name and not (decision.is_name and d.state is State.ACCEPTED)]
    applied = [part for part in recording.parts if decision in part.names + part.rejections]
    kept: list[Passage] = [part for part in applied if not any(name in part.names for name in surer)]
    if len(kept) < len(applied):
        return kept
    return [] if any((d.start, d.end) == (decision.start, decision.end) for d in surer) else [decision]


class Singers:
    """Creating, renaming and merging singers, and editing their records. Each call is one undo step."""

    def __init__(self, history: History) -> None:
        self._history = history

    def create(self, name: str) -> Singer:
        """Add a singer, even if another has that name. This is the way to make a namesake on purpose."""
        with self._history.edit() as edit:
            singer = edit.new_singer(name)
            edit.label = f"Add the singer “{singer.label}”"
        return singer

    def rename(self, singer: Singer, name: str, *, namesake: bool = False) -> None:
        """Change a singer's name, and keep the old one as another spelling.

        If another singer has the new name it raises `NameTakenError`, unless `namesake` is true.
        """
        with self._history.edit() as edit:
            singer, name = edit.singer(singer), tidy_name(name)
            other = None if namesake or name == singer.name else edit.snapshot.singer_called(name)
            if other and other.id != singer.id:
                raise NameTakenError(other)
            edit.respell(singer, name)
            edit.label = f"Rename “{singer.label}” to “{name}”"

    def set_notes(self, singer: Singer, notes: str) -> None:
        with self._history.edit() as edit:
            singer = edit.singer(singer)
            edit.change_singer(singer, notes=notes)
            edit.label = f"Edit the notes on “{singer.label}”"

    def set_spellings(self, singer: Singer, spellings: Iterable[str]) -> None:
        """Replace a singer's other spellings. One that is another singer's name raises `NameTakenError`."""
        with self._history.edit() as edit:
            singer, spellings = edit.singer(singer), list(spellings)
            kept = {name_key(spelling) for spelling in (singer.name or "", *singer.spellings)}
            added = {name_key(spelling) for spelling in spellings} - kept
            for other in edit.snapshot.singers.values():
                if other.name and name_key(other.name) in added:
                    raise NameTakenError(other)
            edit.set_spellings(singer, singer.name, spellings)
            edit.label = f"Edit the other spellings of “{singer.label}”"

    def set_authority(self, singer: Singer, link: str) -> None:
        """Store a link to a singer's record in an authority file, or "" for none. It is never opened."""
        link = link.strip()
        if len(link) > LONGEST_NAME or not link.isprintable():
            raise VocalorgError(f"An authority link must be one line of at most {LONGEST_NAME} characters.")
        with self._history.edit() as edit:
            singer = edit.singer(singer)
            edit.change_singer(singer, authority=link)
            edit.label = f"Edit the authority link of “{singer.label}”"

    def merge(self, source: Singer, *, into: Singer) -> None:
        """Say that two singers are one person. `into` gets the decisions, notes and names of `source`."""
        with self._history.edit() as edit:
            source, into = edit.singer(source), edit.singer(into)
            merge(edit, source, into)
            edit.label = f"Merge “{source.label}” into “{into.label}”"
