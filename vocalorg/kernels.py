"""The decorator that compiles numerical loops. It imports numba, which is slow, so import its users late.

The frozen application for Linux replaces this module with `packaging/precompiled_kernels.py`.
"""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

from platformdirs import user_cache_path

# The package's own folder may be read-only, and numba reads this setting when it is imported.
os.environ.setdefault("NUMBA_CACHE_DIR", str(user_cache_path("vocalorg", appauthor=False) / "numba"))

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
"""Sums may be reordered so that they vectorise. Infinities and NaN keep their meaning."""


def kernel(function: Function) -> Function:
    """Compile a serial loop that runs without the GIL. numba's parallel loops abort under threads."""
    compiled = numba.njit(nogil=True, cache=True, fastmath=FAST_MATH, error_model="numpy")(function)
    return cast(Function, compiled)


def compiler() -> str:
    """Return the version of numba."""
    return numba.__version__
