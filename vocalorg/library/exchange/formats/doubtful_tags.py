"""Finding artist tags that may be wrong, by comparing voices, and writing the list as a CSV file."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.formats.artist_tags import artist_key
from vocalorg.library.exchange.scope import Exported, ExportRequest
from vocalorg.library.exchange.tables import score_cell, write_table
from vocalorg.library.model.names import name_key
from vocalorg.library.model.progress import Control, watched
from vocalorg.library.model.records import Recording
from vocalorg.library.recognition.voice_index import Voices
from vocalorg.matching.constraints import group_sums
from vocalorg.methods.protocol import Grades

BLOCK = 512
"""How many recordings are compared with every artist at once."""


@dataclass(frozen=True)
class Disagreement:
    """A recording whose voice does not fit its artist tag."""

    recording: Recording
    similarity: float | None
    """Its mean cosine with the tagged artist's other recordings; None if there are none."""
    sounds_like: str | None
    """Another artist or singer who fits better, if there is one."""
    rival_similarity: float | None

    @property
    def reason(self) -> str:
        if self.sounds_like:
            return f"Tagged “{self.recording.tags.artist}”, but sounds like “{self.sounds_like}”."
        return f"Sounds unlike the other recordings of “{self.recording.tags.artist}”."


def write_doubtful_tags(request: ExportRequest) -> Exported:
    header = ["path", "artist_tag", "similarity_to_tag", "sounds_like", "similarity_to_that", "named"]
    rows = [
        (
            found.recording.path,
            found.recording.tags.artist,
            score_cell(found.similarity),
            found.sounds_like,
            score_cell(found.rival_similarity),
            "; ".join(request.snapshot.labels(found.recording)),
        )
        for found in disagreements(request.library, control=request.control)
    ]
    return write_table(request.target, header, rows)


def disagreements(library: LibraryAccess, *, control: Control | None = None) -> list[Disagreement]:
    """Find the recordings in which no voice fits the artist tag, clearest first. It needs no names."""
    voices = library.voices()
    snapshot, grades = voices.snapshot, voices.method.thresholds.similarity
    rows_of = defaultdict(list)
    for row, part in enumerate(voices.parts):
        if artist_key(snapshot.recordings[part.recording]):
            rows_of[part.recording].append(row)
    if not rows_of:
        return []
    artists, found = _Artists(voices), []
    keys = list(rows_of)
    for first in watched(range(0, len(keys), BLOCK), control or Control(), "Comparing tags with voices"):
        block = keys[first : first + BLOCK]
        leads = [max(rows_of[key], key=lambda row: voices.parts[row].sung) for key in block]
        for key, cosines in zip(block, artists.vectors[leads] @ artists.means.T):
            recording = snapshot.recordings[key]
            own, cohesion = artists.fit(recording, rows_of[key])
            cosines[artists.unfit_rivals(recording)] = -np.inf
            rival = int(cosines.argmax())
            if _seems_wrong(own, cohesion, cosines[rival], grades):
                alike = cosines[rival] >= grades.possible
                other = (artists.names[rival], float(cosines[rival])) if alike else (None, None)
                found.append(Disagreement(recording, own, *other))
    return sorted(
        found,
        key=lambda d: (
            (grades.possible if d.similarity is None else d.similarity)
            - (d.rival_similarity or grades.possible)
        ),
    )


def _seems_wrong(own: float | None, cohesion: float, rival: float, grades: Grades) -> bool:
    """Return whether another artist fits much better, or this is far from an artist who is consistent."""
    if own is None:
        return rival >= grades.strong
    grade = grades.strong - grades.possible
    return rival - own >= grade or (cohesion >= grades.possible and own < grades.possible - grade)


class _Artists:
    """Each artist's voice: one part of each performance, filed by the name it was given or else its tag."""

    def __init__(self, voices: Voices) -> None:
        self._snapshot = snapshot = voices.snapshot
        self.vectors = voices.index.vectors
        self._numbers: dict[str, int] = {}
        self.names: list[str] = []
        self._members: dict[int, dict[int, int]] = defaultdict(dict)
        """For each performance, the row that stands for it with each artist."""
        for row in sorted(range(len(voices.parts)), key=lambda row: -voices.parts[row].sung):
            part = voices.parts[row]
            recording, named = snapshot.recordings[part.recording], snapshot.labels(part)
            person = len(named) == 1 and snapshot.singers[part.names[0].singer or 0].name
            if key := name_key(named[0]) if person else artist_key(recording):
                if key not in self._numbers:
                    self._numbers[key] = len(self.names)
                    self.names.append(named[0] if person else recording.tags.artist)
                self._members[snapshot.performance(recording.id)].setdefault(self._numbers[key], row)
        labels, rows = np.array([pair for filed in self._members.values() for pair in filed.items()]).T
        self._sizes, self._sums = np.bincount(labels), group_sums(self.vectors[rows], labels)
        self.means = (self._sums / self._sizes[:, None]).astype(self.vectors.dtype)

    def fit(self, recording: Recording, rows: list[int]) -> tuple[float | None, float]:
        """How like the artist's other performances its best part is, and how like each other they are."""
        number = self._numbers.get(artist_key(recording))
        if number is None:
            return None, 0.0
        size, total = int(self._sizes[number]), self._sums[number]
        if (own := self._members[self._snapshot.performance(recording.id)].get(number)) is not None:
            size, total = size - 1, total - self.vectors[own]
        if not size:
            return None, 0.0
        cohesion = float(total @ total - size) / (size * (size - 1)) if size > 1 else 0.0
        return float((self.vectors[rows] @ total).max()) / size, cohesion

    def unfit_rivals(self, recording: Recording) -> list[int]:
        """Return the tagged artist, and anyone whose voice is known from this performance alone."""
        filed = self._members[self._snapshot.performance(recording.id)]
        own = self._numbers.get(artist_key(recording))
        return [number for number in filed if self._sizes[number] == 1] + ([] if own is None else [own])
