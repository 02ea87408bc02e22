"""Which of the library's singers a file means, and who is new."""

from collections import defaultdict
from collections.abc import Iterable

from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.claims import SingerRef
from vocalorg.library.model.names import name_key
from vocalorg.library.model.records import Singer
from vocalorg.library.model.snapshot import Snapshot


def match_singers(
    snapshot: Snapshot, references: Iterable[SingerRef]
) -> dict[SingerRef, Singer | SingerRef | str]:
    """For each billing the library's singer, the one billing that stands for a new singer, or why neither."""
    by_uid = {singer.uid: singer for singer in snapshot.singers.values()}
    roles: dict[SingerRef, Singer | SingerRef | str] = {}
    distinct = list(dict.fromkeys(references))
    roles.update({reference: by_uid[reference.uid] for reference in distinct if reference.uid in by_uid})
    taken = set(roles.values())
    bearers: dict[str, dict[str, SingerRef]] = defaultdict(dict)
    for reference in distinct:
        if reference.uid and reference.name:
            bearers[name_key(reference.name)].setdefault(reference.uid, reference)

    newcomers: dict[str, SingerRef] = {}
    for reference in distinct:
        if reference in roles:
            continue
        if not reference.name:
            roles[reference] = reference
            continue
        key = name_key(reference.name)
        own = bearers[key].get(reference.uid)
        if len(bearers[key]) > 1:
            roles[reference] = (
                own or f"The file has several singers called “{reference.name}”. Give the singer id."
            )
            continue
        try:
            singer = snapshot.singer_called(reference.name)
        except VocalorgError as error:
            roles[reference] = own or str(error)
            continue
        if singer and not (own and (singer in taken or not singer.name)):
            roles[reference] = singer
        else:
            roles[reference] = newcomers.setdefault(
                key, next(iter(bearers[key].values()), SingerRef(reference.name))
            )
    return roles
