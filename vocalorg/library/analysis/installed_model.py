"""The speaker model that is installed on this computer, which every library uses.

The data folder holds the model's file, named after its checksum, and a record that points to it. Replacing
the record is the one step that installs a model, so other programs see either the old model or the new.
"""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from vocalorg.library.model.paths import data_folder
from vocalorg.methods import USING_SPEAKER_MODEL, load_encoder
from vocalorg.methods.protocol import Encoder

RECORD = "installed.json"


def models_folder() -> Path:
    """Return the folder that holds the installed speaker model."""
    return data_folder() / "models"


@dataclass(frozen=True)
class ModelRecord:
    """A speaker model's name and origin."""

    name: str
    source: str
    """The address or the path from which the model comes."""
    licence: str
    sha256: str
    size: int
    """The file's length in bytes."""

    @property
    def path(self) -> Path:
        """Where the file lies while the model is installed. No other model ever has the same path."""
        return models_folder() / f"{self.sha256}.onnx"


def installed_model() -> ModelRecord | None:
    """Return the record of the installed speaker model, or None. It is read afresh at every call."""
    try:
        record = msgspec.json.decode((models_folder() / RECORD).read_bytes(), type=ModelRecord)
    except (OSError, msgspec.DecodeError):
        return None
    return record if record.path.is_file() else None


def model_for(method: str) -> ModelRecord | None:
    """Return the installed speaker model, unless the method has no use for one."""
    return installed_model() if method in USING_SPEAKER_MODEL else None


def encoder_with(method: str, model: ModelRecord | None) -> Encoder:
    """Return a method's encoder, which listens with this installed speaker model if one is given."""
    return load_encoder(method, model.path) if model else load_encoder(method)
