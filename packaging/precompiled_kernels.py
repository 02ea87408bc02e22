"""Stand in for `vocalorg.kernels` with the loops that `compile_kernels.py` made. It runs at every start."""


def install() -> None:
    # PyInstaller runs this file in the program's own namespace, so the names stay inside this function.
    import json
    import sys
    from functools import cache
    from importlib import import_module
    from pathlib import Path
    from types import ModuleType

    built = json.loads((Path(sys._MEIPASS) / "kernels.json").read_text())

    @cache
    def loops():
        from numpy._core._multiarray_umath import __cpu_features__ as features

        modern = all(features.get(name) for name in ("AVX2", "FMA3", "F16C"))
        return import_module("kernels_x86_64_v3" if modern else "kernels_generic")

    def converted(value, kind):
        """Give an argument the type that the loop was compiled for, since the loop itself checks nothing."""
        import numpy as np

        if isinstance(kind, list):
            return tuple(converted(*pair) for pair in zip(value, kind, strict=True))
        if kind is None:
            return value
        if np.ndim(value) != kind["ndim"]:
            raise TypeError(f"A loop that takes {kind} was given an array of shape {np.shape(value)}.")
        return np.ascontiguousarray(value, kind["dtype"])

    def kernel(function):
        name = f"{function.__module__}.{function.__name__}".replace(".", "_")
        return lambda *arguments: getattr(loops(), name)(*converted(arguments, built["arguments"][name]))

    module = sys.modules["vocalorg.kernels"] = ModuleType("vocalorg.kernels")
    module.kernel = kernel
    module.compiler = lambda: f"{built['numba']}, run when the application was built ({loops().__name__})"


install()
