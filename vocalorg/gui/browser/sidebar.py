"""The rows of the sidebar: filters, the tree of folders, and singers."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from vocalorg.gui import words
from vocalorg.gui.browser.listing import FIXED_FILTERS, Filter, Listing, Scope, natural
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.cells import Cell
from vocalorg.library.model.paths import readable


@dataclass(frozen=True)
class SidebarRow:
    """One row of the Library tab's sidebar. Its `scope` is None if it is a heading."""

    scope: Scope | None
    cell: Cell


def sidebar_rows(listing: Listing, unfolded: Collection[Scope]) -> tuple[list[SidebarRow], list[int]]:
    """Return the sidebar's rows, and for each a key that stays the same between snapshots."""
    rows = [*_filters(listing)]
    for kind, listed in (
        (Filter.FOLDER, [*_folders(listing, unfolded)]),
        (Filter.SINGER, [*_singers(listing)]),
    ):
        rows += [SidebarRow(None, Cell(kind.value[0], heading=True)), *listed] if listed else []
    return rows, [hash(row.scope or row.cell.text) for row in rows]


def _filters(listing: Listing) -> Iterator[SidebarRow]:
    for kind in FIXED_FILTERS:
        (title, icon), count = kind.value, listing.counts[Scope(kind)]
        if count or kind is not Filter.COPIES:
            tone = Tone.BAD if count and kind is Filter.PROBLEMS else Tone.MUTED
            yield SidebarRow(Scope(kind), Cell(title, icon=icon, icon_tone=tone, count=f"{count:,}"))


def _folders(listing: Listing, unfolded: Collection[Scope]) -> Iterator[SidebarRow]:
    def branch(scope: Scope, path: str, count: int, depth: int) -> Iterator[SidebarRow]:
        inside = listing.inside(path)
        icon = (
            ("chevron-down" if scope in unfolded else "chevron-right") if inside else Filter.FOLDER.value[1]
        )
        cell = Cell(words.file_name(path), icon=icon, count=f"{count:,}", depth=depth, tip=readable(path))
        yield SidebarRow(scope, cell)
        for child in sorted(inside, key=natural) if scope in unfolded else ():
            yield from branch(Scope(Filter.FOLDER, scope.key, child), child, inside[child], depth + 1)

    for folder in listing.snapshot.folders.values():
        scope = Scope(Filter.FOLDER, folder.id)
        yield from branch(scope, folder.path, listing.counts[scope], 0)


def _singers(listing: Listing) -> Iterator[SidebarRow]:
    singers = [listing.snapshot.singers[key] for key in listing.snapshot.recordings_by_singer]
    for singer in sorted(singers, key=lambda singer: (not singer.name, natural(singer.label))):
        scope = Scope(Filter.SINGER, singer.id)
        yield SidebarRow(
            scope, Cell(singer.label, icon=Filter.SINGER.value[1], count=f"{listing.counts[scope]:,}")
        )
