"""Putting a speaker model into the data folder, and taking it out again."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from vocalorg.errors import SpeakerModelError, VocalorgError
from vocalorg.library import Control
from vocalorg.library.analysis.installed_model import RECORD, ModelRecord, installed_model, models_folder
from vocalorg.library.model.paths import readable
from vocalorg.library.model.records import AnyPath
from vocalorg.methods.voiceprint.speaker_model import SpeakerModel
from vocalorg.speaker_models.checking import UnsuitableModelError, check_model
from vocalorg.speaker_models.download import RECOMMENDED, HubFile, download, wrong_file_error

MOST_BYTES = 500_000_000
"""The largest file that is tried. The recommended model has 28 MB."""
ABANDONED_SECONDS = 24 * 3600
"""A scratch folder of this age was left by a program that was killed."""


def listed() -> list[tuple[ModelRecord, bool]]:
    """Return the installed model and the recommended one, each with whether it is installed."""
    installed = installed_model()
    found = [(installed, True)] if installed else []
    if not installed or installed.sha256 != RECOMMENDED.sha256:
        found.append((RECOMMENDED.record, False))
    return found


def get(wanted: HubFile | None = None, *, control: Control | None = None) -> ModelRecord:
    """Download and install the recommended model, or another file of the hub, unless it is there already."""
    wanted, control = wanted or RECOMMENDED, control or Control()
    if installed_model() == wanted.record and _sha256(wanted.record.path) == wanted.sha256:
        return wanted.record
    with _scratch_folder() as scratch:
        file = download(wanted, scratch, control)
        if _sha256(file) != wanted.sha256:
            raise wrong_file_error(wanted)
        return _install(file, wanted.record, scratch, control)


def add(path: AnyPath, *, control: Control | None = None) -> ModelRecord:
    """Check the speaker model in an ONNX file, and install a copy in the place of any other model."""
    source = Path(path).absolute()
    shown = readable(source)
    if not source.is_file():
        raise VocalorgError(f"There is no file at {shown}. Give the path of a speaker model's .onnx file.")
    if (size := source.stat().st_size) > MOST_BYTES:
        raise _refusal(shown, f"it has {size / 1e6:,.0f} MB, and the limit is {MOST_BYTES / 1e6:,.0f} MB")
    with _scratch_folder() as scratch:
        # The copy is what is checked, so that the original may change or go.
        file = Path(shutil.copyfile(source, scratch / "model.onnx"))
        if (sha256 := _sha256(file)) == RECOMMENDED.sha256:
            record = RECOMMENDED.record
        else:
            record = ModelRecord(readable(source.stem), shown, "unknown", sha256, size)
        return _install(file, record, scratch, control or Control())


def remove(name: str | None = None) -> ModelRecord:
    """Remove the installed model, which must have this name if one is given. Every decision stays."""
    installed = installed_model()
    if installed is None:
        raise VocalorgError("No speaker model is installed, so there is none to remove.")
    if name is not None and installed.name.casefold() not in (name.casefold(), Path(name).stem.casefold()):
        raise VocalorgError(
            f"No model called “{name}” is installed. The installed one is “{installed.name}”."
        )
    with _scratch_folder():
        (models_folder() / RECORD).unlink(missing_ok=True)
        installed.path.unlink(missing_ok=True)
    return installed


def verify(model: ModelRecord) -> None:
    """Raise `SpeakerModelError` if an installed model's file has been damaged, or cannot be loaded."""
    if _sha256(model.path) != model.sha256:
        raise SpeakerModelError(f"{readable(model.path)} is damaged. Get or add it again, or remove it.")
    SpeakerModel(model.path).load()


def _install(file: Path, record: ModelRecord, scratch: Path, control: Control) -> ModelRecord:
    try:
        check_model(file, control)
    except UnsuitableModelError as error:
        raise _refusal(record.source, str(error)) from error
    control.checkpoint()
    earlier = installed_model()
    (scratch / RECORD).write_bytes(msgspec.json.encode(record))
    os.replace(file, record.path)
    os.replace(scratch / RECORD, models_folder() / RECORD)
    if earlier and earlier.path != record.path:
        with suppress(OSError):  # the new model is installed all the same
            earlier.path.unlink()
    return record


def _refusal(source: str, reason: str) -> VocalorgError:
    return VocalorgError(
        f"{source} cannot be used as a speaker model: {reason}. Nothing was changed. Choose a 16 kHz model "
        "of 3D-Speaker or WeSpeaker in one ONNX file, or get the recommended one."
    )


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    """Give an empty folder beside the models, and explain any failure of the disk while it is in use."""
    folder = models_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for left in folder.glob("unfinished-*"):
            with suppress(FileNotFoundError):
                if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
                    shutil.rmtree(left, ignore_errors=True)
        with tempfile.TemporaryDirectory(
            prefix="unfinished-", dir=folder, ignore_cleanup_errors=True
        ) as made:
            yield Path(made)
    except OSError as error:
        raise VocalorgError(
            f"{readable(error.filename or folder)}: {error.strerror}. Check that the file can be read and "
            f"that {readable(folder)} can be written, and try again."
        ) from error
