"""What the frozen application leaves out, because it never runs."""

import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

EXCLUDED_MODULES = [
    # Optional imports of our dependencies, which a developer's environment may happen to satisfy.
    *(
        "torch",
        "onnx",
        "onnxscript",
        "sympy",
        "dask",
        "distributed",
        "matplotlib",
        "pandas",
        "PIL",
        "librosa",
    ),
    *("tkinter", "pytest", "_pytest", "hypothesis", "mypy", "IPython", "setuptools", "psutil", "google"),
    *("ml_dtypes", "lxml", "readline", "curses", "pydoc_data", "lib2to3", "distutils"),
    # Parts of our dependencies that vocalorg does not reach.
    *("hf_xet", "huggingface_hub.cli", "huggingface_hub.inference", "fsspec"),
    *("onnxruntime.transformers", "onnxruntime.quantization", "onnxruntime.tools"),
    *("scipy.signal", "scipy.io", "scipy.datasets", "scipy.odr", "scipy.fftpack", "scipy.differentiate"),
    *("sklearn.datasets", "sklearn.ensemble", "sklearn.feature_extraction", "sklearn.gaussian_process"),
    *("sklearn.neural_network", "sklearn.inspection", "sklearn.mixture", "sklearn.feature_selection"),
    *("numba.cuda", "numba.tests", "numba.testing", "numba.pycc"),
    *("pyqtgraph.opengl", "pyqtgraph.examples", "pyqtgraph.jupyter", "pyqtgraph.flowchart"),
    *(f"PySide6.Qt{name}" for name in ("DBus", "Qml", "Quick", "Sql", "UiTools", "Xml", "PrintSupport")),
]

UNUSED_FILES = re.compile(
    r"""
    onnxruntime/capi/(lib)?onnxruntime\.(so|dll|\d)  # for programs in C; Python's module has its own copy
    | libonnxruntime\.so
    | qtawesome/fonts/(?!materialdesignicons6)
    | PySide6/(Qt/)?translations/
    | PySide6/(Qt/)?plugins/(egl|generic|networkinformation|tls|wayland-graphics-integration-server)
    | PySide6/(Qt/)?plugins/imageformats/(?!(lib)?q(svg|ico)\.)
    | PySide6/(Qt/)?plugins/platforms/(lib)?q(direct2d|eglfs|linuxfb|minimal|vkkhrdisplay|vnc)
    | PySide6/(Qt/)?plugins/platformthemes/libqgtk3  # it brings GTK; the portal has file dialogs
    | PySide6/(Qt/)?plugins/platforminputcontexts/.*virtualkeyboard
    | (.*/)?opengl32sw\.dll
    | (pyqtgraph|sklearn|scipy|numba|av)/.*\.(pyx|pxd|pyi|tp|c|cpp|h|hpp|lib|build)$
    | sklearn/datasets/
    """,
    re.VERBOSE,
)

IDLE_LIBRARIES = re.compile(r"av\.libs/lib(x264|x265|SvtAv1Enc|vmaf|drm|xcb|Xau)\b")
"""FFmpeg does not load without these, yet they only encode video, rate it and record the screen."""

Entry = tuple[str, str, str]
"""A file as PyInstaller lists it: its place in the application, its source and its kind."""


def used(files: Iterable[Entry]) -> list[Entry]:
    """Return the files that are not known to be unused."""
    return [entry for entry in files if not UNUSED_FILES.match(Path(entry[0]).as_posix())]


def lighten_linux_libraries(folder: Path) -> None:
    """Remove the libraries that nothing loads, hollow out those that do no work, and drop symbols."""
    libraries = [path for path in folder.rglob("*.so*") if not path.is_symlink()]
    for path in libraries:
        place = path.relative_to(folder).as_posix()
        if IDLE_LIBRARIES.match(place):
            _hollow_out(path)
        elif ".cpython-" in path.name or ".abi3." in path.name or path.name.startswith("libpython"):
            # Only these: `strip` can damage the libraries that a wheel's maker has renamed.
            _run("strip", "--strip-unneeded", path)
    _remove_orphans(folder, libraries)


def _hollow_out(library: Path) -> None:
    """Replace a library with one that has the same names, and in which every function returns zero.

    FFmpeg asks x265 at the start which depths it can encode, and zero means none.
    """
    symbols = [line.split()[-2:] for line in _run("nm", "--dynamic", "--defined-only", library).splitlines()]
    source = [
        f'long s{n}(void) __asm__("{name}"); long s{n}(void) {{ return 0; }}'
        if kind == "T"
        else f'long s{n} __asm__("{name}");'
        for n, (kind, name) in enumerate(symbols)
        if kind in "TBDR" and not name.startswith("_")
    ]
    library.unlink()
    options = ["-shared", "-fPIC", "-s", f"-Wl,-soname,{library.name}", "-xc", "-"]
    _run("cc", *options, "-o", library, given="\n".join(source))


def _remove_orphans(folder: Path, libraries: list[Path]) -> None:
    """Remove the libraries that only unused plugins needed. Those that are loaded by name stay."""
    by_name = {path.name: path for path in libraries}
    loaded_by_name = re.compile(r"\.cpython-|\.abi3\.so$|/plugins/|/lib(python|portaudio|sndfile|onnxrun)")
    waiting = [path for path in libraries if loaded_by_name.search(f"/{path.relative_to(folder)}")]
    needed = {path.name for path in waiting}
    while waiting:
        names = set(re.findall(r"NEEDED\s+(\S+)", _run("objdump", "--private-headers", waiting.pop())))
        waiting += [by_name[name] for name in names - needed if name in by_name]
        needed |= names
    for path in list(folder.rglob("*.so*")):
        if path.name not in needed:
            path.unlink()


def _run(*command: str | Path, given: str | None = None) -> str:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout
