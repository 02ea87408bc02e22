"""Operations on singers themselves."""

from collections.abc import Sequence

from vocalorg.errors import VocalorgError
from vocalorg.library.decisions.history import Edit, History
from vocalorg.library.model.names import tidy_name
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
    (notes,) = edit.db.execute("SELECT notes FROM singers WHERE id = ?", (target.id,)).fetchone()
    edit.change_singer(target, name=target.name or source.name, notes=f"{notes}\n\n{source.notes}".strip())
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
    """Creating, renaming and merging singers, and editing their notes. Each call is one undo step."""

    def __init__(self, history: History) -> None:
        self._history = history

    def create(self, name: str) -> Singer:
        """Add a singer, even if another has that name. This is the way to make a namesake on purpose."""
        with self._history.edit() as edit:
            singer = edit.new_singer(name)
            edit.label = f"Add the singer “{singer.label}”"
        return singer

    def rename(self, singer: Singer, name: str, *, namesake: bool = False) -> None:
        """Change a name. If another singer has it, raise `NameTakenError`, unless `namesake` is true."""
        with self._history.edit() as edit:
            singer, name = edit.singer(singer), tidy_name(name)
            other = None if namesake or name == singer.name else edit.snapshot.singer_called(name)
            if other and other.id != singer.id:
                raise NameTakenError(other)
            edit.change_singer(singer, name=name)
            edit.label = f"Rename “{singer.label}” to “{name}”"

    def set_notes(self, singer: Singer, notes: str) -> None:
        with self._history.edit() as edit:
            singer = edit.singer(singer)
            edit.change_singer(singer, notes=notes)
            edit.label = f"Edit the notes on “{singer.label}”"

    def merge(self, source: Singer, *, into: Singer) -> None:
        """Say that two singers are one person. All that was said of `source` goes to `into`."""
        with self._history.edit() as edit:
            source, into = edit.singer(source), edit.singer(into)
            merge(edit, source, into)
            edit.label = f"Merge “{source.label}” into “{into.label}”"
