"""`vocalorg doctor`."""

import platform
import sys
from collections.abc import Callable
from ctypes.util import find_library
from functools import partial
from importlib import import_module, metadata
from importlib.util import find_spec

import click

from vocalorg.cli.call import Call, command
from vocalorg.cli.printing import table
from vocalorg.errors import VocalorgError
from vocalorg.methods import METHODS, load_encoder

PACKAGES = ("numpy", "scipy", "sklearn", "onnxruntime")


@command()
def doctor(call: Call) -> None:
    """Report versions, sound devices, the library, and what is missing.

    It exits with 1 if something that vocalorg cannot work without is missing.
    """
    checks: list[tuple[str, Callable[[], str], bool]] = [
        ("vocalorg", lambda: metadata.version("vocalorg"), True),
        ("system", lambda: f"{platform.platform()}, Python {platform.python_version()}", True),
        *((name, partial(_version, name), True) for name in PACKAGES),
        ("numba", _numba, True),
        ("sqlite", _sqlite, True),
        ("decoders", _decoders, True),
        *((name, partial(_method, name), True) for name in METHODS),
        ("speaker model", _speaker_model, _has_speaker_model()),
        ("window", _window, False),
        ("sound", _sound, False),
        ("dask", _dask, False),
        ("library", partial(_library, call), True),
        ("backups", partial(_backups, call), False),
    ]
    rows = []
    for name, check, needed in checks:
        try:
            rows.append({"check": name, "ok": True, "needed": needed, "detail": check()})
        except Exception as error:  # whatever is wrong is the finding
            rows.append({"check": name, "ok": False, "needed": needed, "detail": str(error) or repr(error)})
    marks = ["ok" if row["ok"] else "FAULT" if row["needed"] else "missing" for row in rows]
    call.answer(
        rows, table(["", "Check", "Detail"], ((m, r["check"], r["detail"]) for m, r in zip(marks, rows)))
    )
    if "FAULT" in marks:
        click.get_current_context().exit(1)


def _version(module: str) -> str:
    return import_module(module).__version__


def _numba() -> str:
    from vocalorg.kernels import compiler

    return compiler()


def _sqlite() -> str:
    from vocalorg.library import sqlite_version

    return sqlite_version()


def _decoders() -> str:
    import av
    import soundfile

    libsndfile = soundfile.__libsndfile_version__
    return f"PyAV {av.__version__}, FFmpeg {av.ffmpeg_version_info}, libsndfile {libsndfile}"


def _method(name: str) -> str:
    from vocalorg.demo.synthesis import song

    method = load_encoder(name)
    method.analyse([song(0, 0, seconds=4)])
    return f"weights {method.version}, and a trial analysis ran"


def _has_speaker_model() -> bool:
    """Whether a model is installed. Having none is no fault, but a damaged one stops all analysis."""
    try:
        from vocalorg.speaker_models import installed_model
    except ImportError:  # the check of that package reports it
        return False
    return installed_model() is not None


def _speaker_model() -> str:
    from vocalorg import speaker_models

    if (model := speaker_models.installed_model()) is None:
        raise VocalorgError("it is optional, and tells singers apart better: `vocalorg models get`")
    speaker_models.verify(model)
    return f"{model.name}, in {model.path}; its checksum is right, and it loads"


def _window() -> str:
    # Loaded by name, and only to see whether they load.
    versions = f"Qt {_version('PySide6')}, pyqtgraph {_version('pyqtgraph')}"
    if sys.platform == "linux" and not find_library("xcb-cursor"):
        raise VocalorgError(f"{versions}; under X11 it needs libxcb-cursor0, which is not installed")
    return versions


def _sound() -> str:
    try:
        import sounddevice
    except OSError as error:
        raise VocalorgError("no playback without PortAudio (libportaudio2 on Debian and Ubuntu)") from error
    names = [device["name"] for device in sounddevice.query_devices() if device["max_output_channels"]]
    if not names:
        raise VocalorgError("no playback, since there is no output device")
    return "; ".join(names)


def _dask() -> str:
    if not find_spec("distributed"):
        raise VocalorgError("only `add --scheduler` needs it: install vocalorg with its `dask` extra")
    return _version("distributed")


def _library(call: Call) -> str:
    from vocalorg.wording import counted

    if not call.folder.exists():
        return f"{call.folder} (not made yet)"
    with call.library() as library:
        library.check()
        snapshot = library.snapshot()
    files, singers = counted(len(snapshot.entries), "file"), counted(len(snapshot.singers), "singer")
    return f"{call.folder}: {files}, {singers}, {snapshot.method}"


def _backups(call: Call) -> str:
    from vocalorg.library import backup_folder, backups_of

    found = backups_of(call.folder)
    latest = (
        f"{len(found)}, the latest of {found[0].when.astimezone():%Y-%m-%d %H:%M}" if found else "none yet"
    )
    return f"{backup_folder(call.folder)}: {latest}"
