"""Which of the library's singers a file means, and who is new."""

from collections import defaultdict
from collections.abc import Iterable

from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.claims import Billing
from vocalorg.library.names import name_key
from vocalorg.library.records import Singer
from vocalorg.library.snapshot import Snapshot


def cast(snapshot: Snapshot, billings: Iterable[Billing]) -> dict[Billing, Singer | Billing | str]:
    """For each billing the library's singer, the one billing that stands for a new singer, or why neither."""
    by_uid = {singer.uid: singer for singer in snapshot.singers.values()}
    roles: dict[Billing, Singer | Billing | str] = {}
    distinct = list(dict.fromkeys(billings))
    roles.update({billing: by_uid[billing.uid] for billing in distinct if billing.uid in by_uid})
    taken = set(roles.values())
    bearers: dict[str, dict[str, Billing]] = defaultdict(dict)
    for billing in distinct:
        if billing.uid and billing.name:
            bearers[name_key(billing.name)].setdefault(billing.uid, billing)

    newcomers: dict[str, Billing] = {}
    for billing in distinct:
        if billing in roles:
            continue
        if not billing.name:
            roles[billing] = billing
            continue
        key = name_key(billing.name)
        own = bearers[key].get(billing.uid)
        if len(bearers[key]) > 1:
            roles[billing] = (
                own or f"The file has several singers called “{billing.name}”. Give the singer id."
            )
            continue
        try:
            singer = snapshot.singer_called(billing.name)
        except VocalorgError as error:
            roles[billing] = own or str(error)
            continue
        if singer and not (own and (singer in taken or not singer.name)):
            roles[billing] = singer
        else:
            roles[billing] = newcomers.setdefault(
                key, next(iter(bearers[key].values()), Billing(billing.name))
            )
    return roles
