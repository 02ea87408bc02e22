"""Operations on singers themselves."""

from vocalorg.errors import VocalorgError
from vocalorg.library.history import Edit, History
from vocalorg.library.names import tidy_name
from vocalorg.library.records import Singer


class NameTakenError(VocalorgError):
    def __init__(self, other: Singer) -> None:
        self.other = other
        super().__init__(
            f"There is already a singer called “{other.label}”. Merge the two, or keep namesakes."
        )


def merge(edit: Edit, source: Singer, target: Singer) -> None:
    """Hand all that was said of one singer to another. Where both were named, the newer word counts."""
    if source.id == target.id:
        return
    query = "SELECT DISTINCT recording FROM decisions WHERE singer = ?"
    for (recording,) in edit.db.execute(query, (source.id,)).fetchall():
        decisions = edit.recording(recording).decisions
        named = {(d.start, d.end) for d in decisions if d.is_name and d.singer in (source.id, target.id)}
        for decision in decisions:
            # "Not the one, but the other" says nothing once they are the same person.
            moot = not decision.is_name and (decision.start, decision.end) in named
            if decision.singer == source.id and edit.withdraw(decision) and not moot:
                edit.repeat(decision, decision, target.id)
            elif decision.singer == target.id and moot:
                edit.withdraw(decision)
    (notes,) = edit.db.execute("SELECT notes FROM singers WHERE id = ?", (target.id,)).fetchone()
    edit.change_singer(target, name=target.name or source.name, notes=f"{notes}\n\n{source.notes}".strip())
    edit.remove_singer(source.id)


class Singers:
    def __init__(self, history: History) -> None:
        self._history = history

    def create(self, name: str) -> Singer:
        """A new singer, even if another has that name: the way to make a namesake on purpose."""
        with self._history.edit() as edit:
            singer = edit.new_singer(name)
            edit.label = f"Add the singer “{singer.label}”"
        return singer

    def rename(self, singer: Singer, name: str, *, namesake: bool = False) -> None:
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
        with self._history.edit() as edit:
            source, into = edit.singer(source), edit.singer(into)
            merge(edit, source, into)
            edit.label = f"Merge “{source.label}” into “{into.label}”"
