"""Fetching a speaker model from the Hugging Face hub. This is vocalorg's only connection to the internet."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from vocalorg.errors import VocalorgError
from vocalorg.library import Control, Progress
from vocalorg.library.analysis.installed_model import ModelRecord

HUB = "https://huggingface.co"
CLIENT_SETTINGS = {
    "HF_HUB_DISABLE_TELEMETRY": True,
    # The Xet transport keeps a cache and logs in the home folder, and cannot be cancelled.
    "HF_HUB_DISABLE_XET": True,
    # With the client's own 10 MB, the bar would move three times, and Cancel would wait as long.
    "DOWNLOAD_CHUNK_SIZE": 64 << 10,
}


@dataclass(frozen=True, kw_only=True)
class HubFile:
    """One exact file on the hub: a speaker model at a pinned revision, with its checksum."""

    name: str
    repository: str
    revision: str
    file: str
    sha256: str
    size: int
    """The file's length in bytes."""
    licence: str

    @property
    def address(self) -> str:
        """The address at which a browser can fetch the same file."""
        return f"{HUB}/{self.repository}/resolve/{self.revision}/{self.file}"

    @property
    def record(self) -> ModelRecord:
        """The record that the model has once it is installed."""
        return ModelRecord(self.name, self.address, self.licence, self.sha256, self.size)


RECOMMENDED = HubFile(
    name="3d-speaker-campplus",
    repository="csukuangfj/speaker-embedding-models",
    revision="0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    file="3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
    sha256="aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
    size=28_281_164,
    licence="Apache-2.0",
)
"""CAM++ by the 3D-Speaker project, as the maintainers of sherpa-onnx publish it."""


def download(wanted: HubFile, folder: Path, control: Control) -> Path:
    """Fetch a file into an empty folder, and return its path. Nothing is written anywhere else."""
    from huggingface_hub import hf_hub_download

    control.checkpoint()
    control.report(Progress(0, 0, "Connecting", 0.0))
    try:
        with _client_settings():
            path = hf_hub_download(
                wanted.repository,
                wanted.file,
                revision=wanted.revision,
                local_dir=folder,
                cache_dir=folder / "cache",
                token=False,
                # Without this, the client goes on trying for minutes where there is no network.
                force_download=True,
                tqdm_class=_progress_bar(wanted, control),
            )
    except VocalorgError:
        raise
    except Exception as error:  # the client lets through its own errors, its HTTP library's, and the system's
        control.checkpoint()
        raise VocalorgError(
            f"The speaker model could not be downloaded: {_cause(error)}. Try again later, or fetch "
            f"{wanted.address} on another computer and add that file."
        ) from error
    return Path(path)


@contextmanager
def _client_settings() -> Iterator[None]:
    """Apply `CLIENT_SETTINGS` for a while.

    The client reads its environment variables only when it is imported, which a program that uses vocalorg
    may have done already. That program gets its own settings back.
    """
    from huggingface_hub import constants

    before = {name: getattr(constants, name) for name in CLIENT_SETTINGS}
    vars(constants).update(CLIENT_SETTINGS)
    try:
        yield
    finally:
        vars(constants).update(before)


def _progress_bar(wanted: HubFile, control: Control) -> Any:
    """Return a class that the client takes for a progress bar. It reports to the control, and obeys it."""

    class Bar:
        def __init__(self, **_: object) -> None:
            self._received = 0

        def __enter__(self) -> Self:
            return self

        def __exit__(self, *_: object) -> None:
            pass

        def update(self, count: int) -> None:
            control.checkpoint()
            self._received += count
            if self._received > wanted.size:
                raise wrong_file_error(wanted)
            doing = f"Downloaded {self._received / 1e6:.0f} of {wanted.size / 1e6:.0f} MB"
            control.report(Progress(0, 0, doing, self._received / wanted.size))

    return Bar


def wrong_file_error(wanted: HubFile) -> VocalorgError:
    """Return the error for a download that is not the file that was asked for."""
    return VocalorgError(
        f"What arrived from {wanted.address} does not have the speaker model's checksum, so it was not "
        "installed. A proxy or a sign-in page may have replaced it. Try again, or on another network."
    )


def _cause(error: BaseException) -> str:
    """Say in a clause why the client failed."""
    from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

    reason: BaseException | None = error
    while reason:
        if isinstance(reason, OfflineModeIsEnabled):
            return "the variable HF_HUB_OFFLINE forbids it"
        if isinstance(reason, HfHubHTTPError):
            return f"the hub did not serve it (HTTP status {reason.response.status_code})"
        error, reason = reason, reason.__cause__
    detail = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return f"the hub was not reached, or the transfer failed ({' '.join(detail.split())[:200].rstrip('.')})"
