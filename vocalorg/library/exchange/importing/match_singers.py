"""Finding which of the library's singers an imported file means, and which singers are new."""

from collections import defaultdict
from collections.abc import Iterable

from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.importing.claims import SingerRef
from vocalorg.library.model.names import name_key, person_key
from vocalorg.library.model.records import Singer
from vocalorg.library.model.snapshot import Snapshot


def match_singers(
    snapshot: Snapshot, references: Iterable[SingerRef]
) -> dict[SingerRef, Singer | SingerRef | str]:
    """Return what each reference to a singer means.

    That is one of the library's singers; or, for a new singer, the one reference that stands for all of
    theirs; or a sentence that says why it is unclear.
    """
    by_uid = {singer.uid: singer for singer in snapshot.singers.values()}
    matches: dict[SingerRef, Singer | SingerRef | str] = {}
    distinct = list(dict.fromkeys(references))
    matches.update({reference: by_uid[reference.uid] for reference in distinct if reference.uid in by_uid})
    taken = set(matches.values())
    bearers: dict[str, dict[str, SingerRef]] = defaultdict(dict)
    for reference in distinct:
        if reference.uid and reference.name:
            bearers[name_key(reference.name)].setdefault(reference.uid, reference)

    newcomers: dict[str, SingerRef] = {}
    for reference in distinct:
        if reference in matches:
            continue
        if not reference.name:
            matches[reference] = reference
            continue
        key = name_key(reference.name)
        own = bearers[key].get(reference.uid)
        if len(bearers[key]) > 1:
            matches[reference] = (
                own or f"The file has several singers called “{reference.name}”. Give the singer id."
            )
            continue
        try:
            singer = snapshot.singer_called(reference.name)
        except VocalorgError as error:
            matches[reference] = own or str(error)
            continue
        if singer and not (own and (singer in taken or not singer.name)):
            matches[reference] = singer
        else:
            # "Doyle, Mary" and "Mary Doyle" in one file are one new singer, unless it gives each an id.
            bearer = next(iter(bearers[key].values()), None)
            matches[reference] = bearer or newcomers.setdefault(person_key(key), reference)
    return matches
