"""A library's singers by id and by name, kept up to date without going through all of them."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from vocalorg.library.model.names import name_key, person_key
from vocalorg.library.model.paged_map import PagedMap
from vocalorg.library.model.records import Singer

Index = PagedMap[str, tuple[int, ...]]


def _plain_label(singer: Singer) -> str:
    return singer.name or f"Voice {singer.id}"


def _name_keys(singer: Singer) -> set[str]:
    return {name_key(_plain_label(singer))}


def _spelling_keys(singer: Singer) -> set[str]:
    return {person_key(name) for name in (singer.name, *singer.spellings) if name}


@dataclass(frozen=True)
class SingerDirectory:
    """All singers at one moment. It gives each a label, which tells namesakes apart by their ids."""

    by_id: PagedMap[int, Singer] = field(default_factory=PagedMap)
    by_name: Index = field(default_factory=PagedMap)
    """The ids by the `name_key` of a name, or of "Voice 12" for a singer who has none."""
    by_spelling: Index = field(default_factory=PagedMap)
    """The ids by the `person_key` of each name and other spelling."""

    def called(self, name: str) -> list[Singer]:
        """Return the singers with this name or label or, if there are none, with it as another spelling."""
        key = name_key(name)
        namesakes = self.by_name.get(key.rpartition(" (#")[0], ())
        labelled = [number for number in namesakes if name_key(self.by_id[number].label) == key]
        ids = [*self.by_name.get(key, ()), *labelled] or self.by_spelling.get(person_key(name), ())
        return [self.by_id[number] for number in ids]

    def updated(self, new: Mapping[int, Singer], changed: Collection[int]) -> "SingerDirectory":
        """Return the directory with the `changed` ids as `new` has them. Their labels are worked out here."""
        old = [self.by_id[number] for number in changed if number in self.by_id]
        by_name = _reindexed(self.by_name, old, new.values(), _name_keys)
        labelled = dict(new)
        for key in {key for singer in (*old, *new.values()) for key in _name_keys(singer)}:
            for number in (bearers := by_name.get(key, ())):
                singer = new.get(number) or self.by_id[number]
                label = _plain_label(singer) if len(bearers) == 1 else f"{_plain_label(singer)} (#{number})"
                if label != singer.label:
                    labelled[number] = replace(singer, label=label)
        by_spelling = _reindexed(self.by_spelling, old, new.values(), _spelling_keys)
        return SingerDirectory(self.by_id.updated(labelled, changed), by_name, by_spelling)


def _reindexed(
    index: Index, old: Iterable[Singer], new: Iterable[Singer], keys_of: Callable[[Singer], set[str]]
) -> Index:
    bearers: dict[str, set[int]] = {}
    for singers, change in (old, set.discard), (new, set.add):
        for singer in singers:
            for key in keys_of(singer):
                change(bearers.setdefault(key, set(index.get(key, ()))), singer.id)
    return index.updated({key: tuple(sorted(ids)) for key, ids in bearers.items() if ids}, bearers)
