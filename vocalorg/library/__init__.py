"""The catalogue, decisions and their history, the model cache, scanning, import and export."""

from vocalorg.library.library import Library
from vocalorg.library.model.log import Item, ItemKind
from vocalorg.library.model.progress import Control, Progress
from vocalorg.library.model.records import (
    Location,
    Part,
    PartId,
    Passage,
    Recording,
    Singer,
    State,
    Status,
    Strength,
)
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.recognition.probing import Probe
from vocalorg.library.recognition.results import Cluster, Grouping, Suggestion
from vocalorg.library.recognition.review.questions import Only, Question, Remaining, Topic
from vocalorg.library.recognition.review.queue import Queue
from vocalorg.library.recognition.review.spot_check import SpotCheck
from vocalorg.library.storage.backups import CATALOGUE, Backup, backup_folder, backups_of, restore_backup
from vocalorg.library.storage.catalogue import DamagedCatalogueError
from vocalorg.library.storage.connections import sqlite_version

__all__ = [
    "CATALOGUE",
    "Backup",
    "Cluster",
    "Control",
    "DamagedCatalogueError",
    "Grouping",
    "Item",
    "ItemKind",
    "Library",
    "Location",
    "Only",
    "Part",
    "PartId",
    "Passage",
    "Probe",
    "Progress",
    "Question",
    "Queue",
    "Recording",
    "Remaining",
    "Singer",
    "Snapshot",
    "SpotCheck",
    "State",
    "Status",
    "Strength",
    "Suggestion",
    "Topic",
    "backup_folder",
    "backups_of",
    "restore_backup",
    "sqlite_version",
]
