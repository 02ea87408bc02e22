"""Naming parts that nobody has listened to one by one."""

from collections.abc import Iterable

from vocalorg.library.analysis.attribution import one_voice
from vocalorg.library.decisions import naming
from vocalorg.library.decisions.edit import Edit
from vocalorg.library.model.records import Passage, Singer, State


def name_unheard(edit: Edit, passages: Iterable[Passage], singer: Singer, *, also: bool = False) -> int:
    """Give passages a singer in the state `accepted`, and return how many changed.

    A passage that has this singer already keeps its own state, so that a confirmed name is not weakened.
    """
    already: list[Passage] = []
    fresh: list[Passage] = []
    for passage in passages:
        parts = naming.covered_parts(edit, passage)
        named = [part for part in parts if any(name.singer == singer.id for name in part.names)]
        if named and one_voice(parts):
            already += named
            fresh += [part for part in parts if part not in named]
        else:
            fresh.append(passage)
    cleared = 0 if also else naming.withdraw(edit, already, lambda d: d.is_name and d.singer != singer.id)
    return cleared + naming.name(edit, fresh, singer, State.ACCEPTED, also=also)
