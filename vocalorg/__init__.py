"""Organise unlabelled music by who is singing. `Library` is the Python API."""

from typing import TYPE_CHECKING, Any

from vocalorg.errors import VocalorgError

if TYPE_CHECKING:
    from vocalorg.library import Library

__all__ = ["Library", "VocalorgError"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `vocalorg --help` does not wait for numpy.
    if name == "Library":
        from vocalorg.library import Library

        return Library
    raise AttributeError(name)
