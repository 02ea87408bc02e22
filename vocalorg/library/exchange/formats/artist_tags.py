"""Embedded artist tags: taking them as names, and finding those that the voice belies."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.claims import Claim, Import, Row, SingerRef, Source, Verdict
from vocalorg.library.exchange.formats.sheet import NOBODY
from vocalorg.library.exchange.importing import preview_of
from vocalorg.library.library import Library
from vocalorg.library.model.names import name_key, tidy_name
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import Control, watched
from vocalorg.library.model.records import Kind, Recording, State
from vocalorg.library.recognition.voice_index import Voices
from vocalorg.matching.constraints import group_sums
from vocalorg.methods.protocol import Grades

BLOCK = 512
"""Recordings compared with every artist at once."""


@dataclass(frozen=True)
class Disagreement:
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


def preview_tags(
    library: Library, recordings: Sequence[Recording] | None = None, *, control: Control | None = None
) -> Import:
    """What taking artist tags as names would do, to these recordings or to all. `apply` does it."""
    claims, left_out = [], []
    for recording in library.snapshot().recordings.values() if recordings is None else recordings:
        file, tag = readable(recording.path), recording.tags.artist
        if not recording.paths or not tag:
            continue
        if not _artist(recording):
            left_out.append(Row(0, Verdict.SKIPPED, file, tag, "That is not a name.", recording.id))
            continue
        try:
            about = 0.0, recording.duration, 0, file, recording.content_hash
            claims.append(Claim(*about, Kind.SINGER, State.IMPORTED, SingerRef(tidy_name(tag))))
        except VocalorgError as error:
            left_out.append(Row(0, Verdict.INVALID, file, tag, str(error), recording.id))
    return preview_of(library, Source("Adopt artist tags as names", claims, left_out), control or Control())


def _artist(recording: Recording) -> str:
    key = name_key(recording.tags.artist)
    return "" if key.strip("<>[]()") in NOBODY else key


def disagreements(library: Library, *, control: Control | None = None) -> list[Disagreement]:
    """Recordings in which no voice fits the artist tag, the clearest cases first. Nobody need be named."""
    voices = library.voices()
    snapshot, grades = voices.snapshot, voices.method.thresholds.similarity
    rows_of = defaultdict(list)
    for row, part in enumerate(voices.parts):
        if _artist(snapshot.recordings[part.recording]):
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
            if _belied(own, cohesion, cosines[rival], grades):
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


def _belied(own: float | None, cohesion: float, rival: float, grades: Grades) -> bool:
    """Somebody else fits a whole grade better, or the artist's voice is steady and this is far from it."""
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
            if key := name_key(named[0]) if person else _artist(recording):
                if key not in self._numbers:
                    self._numbers[key] = len(self.names)
                    self.names.append(named[0] if person else recording.tags.artist)
                self._members[snapshot.performance(recording.id)].setdefault(self._numbers[key], row)
        labels, rows = np.array([pair for filed in self._members.values() for pair in filed.items()]).T
        self._sizes, self._sums = np.bincount(labels), group_sums(self.vectors[rows], labels)
        self.means = (self._sums / self._sizes[:, None]).astype(self.vectors.dtype)

    def fit(self, recording: Recording, rows: list[int]) -> tuple[float | None, float]:
        """How like the artist's other performances its best part is, and how like each other they are."""
        number = self._numbers.get(_artist(recording))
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
        """The tagged artist, and anyone whose voice is known from this performance alone."""
        filed = self._members[self._snapshot.performance(recording.id)]
        own = self._numbers.get(_artist(recording))
        return [number for number in filed if self._sizes[number] == 1] + ([] if own is None else [own])
