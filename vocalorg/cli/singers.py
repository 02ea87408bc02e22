"""`vocalorg singers`."""

from typing import Any

from vocalorg.cli.call import Call, command
from vocalorg.cli.printing import table


@command()
def singers(call: Call) -> None:
    """List the singers, with how many recordings each is in."""
    with call.library() as library:
        snapshot = library.snapshot()
    rows: list[dict[str, Any]] = [
        {
            "singer": singer.label,
            "id": singer.uid,
            "recordings": len(snapshot.performances_by_singer.get(singer.id, ())),
            "notes": singer.notes,
            "spellings": singer.spellings,
            "authority": singer.authority,
        }
        for singer in sorted(snapshot.singers.values(), key=lambda singer: singer.label.casefold())
    ]
    cells = (
        (row["singer"], row["recordings"], "; ".join(row["spellings"]), " ".join(row["notes"].split()))
        for row in rows
    )
    headings = ["Singer", ">Recordings", "Other spellings", "Notes"]
    call.answer(rows, table(headings, cells) if rows else ["Nobody has been named yet."])
