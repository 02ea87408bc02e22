"""Organise unlabelled music by who is singing. `Library` is the Python API."""

import os
from typing import TYPE_CHECKING, Any

from vocalorg.errors import VocalorgError

if TYPE_CHECKING:
    from vocalorg.library import Library

__all__ = ["Library", "VocalorgError"]

# Without this, onnxruntime stores a device id in the home folder and reports to its maker. It reads the
# variable when it is imported, and every way into vocalorg, a Dask worker's too, passes here before that.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `vocalorg --help` does not wait for numpy.
    if name == "Library":
        from vocalorg.library import Library

        return Library
    raise AttributeError(name)
