"""The decorator that compiles numerical loops. It imports numba, which is slow, so import its users late."""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

from platformdirs import user_cache_path

# The package's own folder may be read-only, and numba reads this setting when it is imported.
os.environ.setdefault("NUMBA_CACHE_DIR", str(user_cache_path("vocalorg", appauthor=False) / "numba"))

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a serial loop that runs without the GIL. numba's parallel loops abort under threads."""
    # Sums may be reordered so that they vectorise; infinities and NaN keep their meaning.
    options = {"reassoc", "contract", "arcp", "nsz"}
    return cast(Function, numba.njit(nogil=True, cache=True, fastmath=options, error_model="numpy")(function))
