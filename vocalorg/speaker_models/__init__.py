"""Getting, adding and removing the speaker model. It is kept in the data folder and serves every library.

One model is installed at a time. Only `get` opens a connection.
"""

from vocalorg.library.analysis.installed_model import ModelRecord, installed_model
from vocalorg.speaker_models.download import RECOMMENDED, HubFile
from vocalorg.speaker_models.installing import add, get, listed, remove, verify

__all__ = [
    "RECOMMENDED",
    "HubFile",
    "ModelRecord",
    "add",
    "get",
    "installed_model",
    "listed",
    "remove",
    "verify",
]
