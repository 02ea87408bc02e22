"""An immutable mapping from which a slightly different one is made without copying it all."""

from collections.abc import Hashable, ItemsView, Iterable, Iterator, Mapping, ValuesView
from itertools import chain
from typing import Any, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

PAGE_BITS = 8
"""A page holds 256 consecutive ids, so that with 50,000 neither a page nor the list of pages is long."""
TEXT_PAGES = 256
"""The number of pages over which keys that are not ids are spread."""
_NO_PAGE: dict[Any, Any] = {}


def _page_of(key: object) -> int:
    # NumPy's integers are equal to Python's and hash alike, so the hash stands for an id of either type.
    return hash(key) % TEXT_PAGES if isinstance(key, str) else hash(key) >> PAGE_BITS


class PagedMap(Mapping[K, V]):
    """A mapping in pages, which it shares with its successors. Ids that are added in order stay in order."""

    __slots__ = ("_length", "_pages")

    def __init__(self) -> None:
        self._pages: dict[int, dict[K, V]] = {}
        self._length = 0

    def updated(self, new: Mapping[K, V], gone: Iterable[K] = ()) -> "PagedMap[K, V]":
        """Return a mapping with the `new` items, and without those keys in `gone` that are not among them."""
        gone = [key for key in gone if key not in new and key in self]
        if not new and not gone:
            return self
        touched = dict.fromkeys(map(_page_of, chain(new, gone)))
        pages = self._pages | {number: dict(self._pages.get(number, _NO_PAGE)) for number in touched}
        for key, value in new.items():
            pages[_page_of(key)][key] = value
        for key in gone:
            pages[_page_of(key)].pop(key, None)
        result = PagedMap[K, V]()
        result._pages = pages
        result._length = self._length + sum(len(pages[n]) - len(self._pages.get(n, ())) for n in touched)
        return result

    def __getitem__(self, key: K) -> V:
        return self._pages.get(_page_of(key), _NO_PAGE)[key]

    def __contains__(self, key: object) -> bool:
        return key in self._pages.get(_page_of(key), _NO_PAGE)

    def __iter__(self) -> Iterator[K]:
        return chain.from_iterable(self._pages.values())

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        return f"PagedMap({dict(self.items())!r})"

    def values(self) -> ValuesView[V]:
        return _Values(self)

    def items(self) -> ItemsView[K, V]:
        return _Items(self)


class _Values(ValuesView[V]):
    _mapping: PagedMap[Any, V]

    def __iter__(self) -> Iterator[V]:
        return chain.from_iterable(page.values() for page in self._mapping._pages.values())


class _Items(ItemsView[K, V]):
    _mapping: PagedMap[K, V]

    def __iter__(self) -> Iterator[tuple[K, V]]:
        return chain.from_iterable(page.items() for page in self._mapping._pages.values())
