"""The catalogue, decisions and their history, the model cache, scanning, import and export."""

from vocalorg.library.grouping import Cluster, Grouping, Suggestion
from vocalorg.library.library import Library
from vocalorg.library.progress import Control, Progress
from vocalorg.library.records import Entry, Part, Passage, Recording, Singer, State, Status, Strength
from vocalorg.library.search import Probe
from vocalorg.library.snapshot import Snapshot

__all__ = [
    "Cluster",
    "Control",
    "Entry",
    "Grouping",
    "Library",
    "Part",
    "Passage",
    "Probe",
    "Progress",
    "Recording",
    "Singer",
    "Snapshot",
    "State",
    "Status",
    "Strength",
    "Suggestion",
]
