"""Compile vocalorg's numerical loops ahead of time, so that the frozen application needs no LLVM.

python packaging/compile_kernels.py FOLDER

It runs every loop once to learn the types of its arguments. Then it writes in FOLDER an extension module for
the processor that NUMBA_CPU_NAME names, and those types. It needs a C and a C++ compiler. `build.py` runs it,
and `precompiled_kernels.py` loads the result.
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numba
from numba import pycc, types
from numba.core.compiler import Flags
from numba.core.dispatcher import Dispatcher

from vocalorg import Library, kernels
from vocalorg.demo import write_demo
from vocalorg.methods import METHODS

SONGS = 4


def run_every_kernel() -> None:
    """Analyse and cluster a few of the demo's songs by each method."""
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, VOCALORG_DATA=scratch):
        songs = sorted(write_demo(Path(scratch) / "demo").iterdir())[:SONGS]
        with Library() as library:
            for method in METHODS:
                library.add(*songs, method=method)
                library.clusters.find()


def entry_points() -> Iterator[Dispatcher]:
    """Yield the kernels that no other kernel calls. The rest are compiled into those."""
    for module in [module for name, module in sys.modules.items() if name.startswith("vocalorg.")]:
        own = [
            value
            for value in vars(module).values()
            if isinstance(value, Dispatcher) and value.__module__ == module.__name__
        ]
        called = {name for kernel in own for name in kernel.py_func.__code__.co_names}
        yield from (kernel for kernel in own if kernel.__name__ not in called)


def plain(kind: types.Type) -> types.Type:
    """Return a type in which every array is contiguous, as the loader will make it."""
    if isinstance(kind, types.BaseTuple):
        return types.BaseTuple.from_types([*map(plain, kind)])
    return kind.copy(layout="C", readonly=False) if isinstance(kind, types.Array) else kind


def described(kind: types.Type) -> object:
    """Describe a type in JSON: a list for a tuple, the dtype and rank of an array, or null for a number."""
    if isinstance(kind, types.BaseTuple):
        return [*map(described, kind)]
    return {"dtype": str(kind.dtype), "ndim": kind.ndim} if isinstance(kind, types.Array) else None


def kernel_flags() -> Flags:
    """Return the options of `vocalorg.kernels.kernel`, which pycc has no argument for."""
    flags = Flags()
    flags.release_gil, flags.fastmath, flags.error_model = True, kernels.FAST_MATH, "numpy"
    return flags


def main() -> None:
    folder, processor = Path(sys.argv[1]), os.environ["NUMBA_CPU_NAME"]
    run_every_kernel()
    module = pycc.CC(f"kernels_{processor.replace('-', '_')}")
    module.output_dir, module.target_cpu = str(folder), processor
    arguments = {}
    for kernel in entry_points():
        name = f"{kernel.__module__}.{kernel.__name__}".replace(".", "_")
        found = {tuple(map(plain, seen.args)): seen.return_type for seen in kernel.nopython_signatures}
        if len(found) != 1:
            sys.exit(f"{name} must be run with exactly one set of types, and was run with {[*found]}.")
        ((kinds, result),) = found.items()
        module.export(name, result(*kinds))(kernel.py_func)
        arguments[name] = [*map(described, kinds)]
    with patch("numba.pycc.compiler.Flags", kernel_flags):
        module.compile()
    (folder / "kernels.json").write_text(json.dumps({"numba": numba.__version__, "arguments": arguments}))


if __name__ == "__main__":
    main()
