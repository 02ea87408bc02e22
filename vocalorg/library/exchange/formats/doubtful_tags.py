"""Finding artist tags that may be wrong, by comparing voices, and writing the list as a CSV file."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import members_of
from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.exporting.scope import Exported, ExportRequest
from vocalorg.library.exchange.exporting.tables import score_cell, write_table
from vocalorg.library.exchange.formats.artist_tags import artist_key
from vocalorg.library.model.names import name_key
from vocalorg.library.model.progress import Control, watched
from vocalorg.library.model.records import Recording
from vocalorg.library.recognition import answers
from vocalorg.library.recognition.voices import Voices
from vocalorg.matching.chances import Groups
from vocalorg.matching.constraints import group_sums
from vocalorg.matching.groups import groups_of
from vocalorg.matching.scorer import Scorer

BLOCK = 512
"""How many recordings are compared with every artist at once."""


@dataclass(frozen=True)
class Disagreement:
    """A recording whose voice does not fit its artist tag."""

    recording: Recording
    similarity: float | None
    """The chance that it has the singer of the tagged artist's other recordings; None if there are none."""
    sounds_like: str | None
    """Another artist or singer who fits better, if there is one."""
    rival_similarity: float | None
    """The chance that it is that other artist."""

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
    recordings = voices.snapshot.recordings
    tagged = [recordings[key] for key in dict.fromkeys(part.recording for part in voices.parts)]
    if not (tagged := list(filter(artist_key, tagged))):
        return []
    artists, found = _Artists(voices), []
    for first in watched(range(0, len(tagged), BLOCK), control or Control(), "Comparing tags with voices"):
        block = tagged[first : first + BLOCK]
        leads = [max(voices.rows_of(one.id), key=lambda row: voices.parts[row].sung) for one in block]
        points = voices.index.space.points.take(leads)
        rivals = artists.scorer.shortlist(points, rejected=[*map(artists.unfit_rivals, block)])
        for n, recording in enumerate(block):
            rival, chance = int(rivals.singers[n, 0]), float(rivals.chances[n, 0])
            own, consistency = artists.fit(recording)
            if _seems_wrong(own, consistency, chance):
                other = (artists.names[rival], chance) if chance >= answers.POSSIBLE else (None, None)
                found.append(Disagreement(recording, own, *other))
    return sorted(found, key=lambda one: (one.similarity or 0) - (one.rival_similarity or answers.POSSIBLE))


def _seems_wrong(own: float | None, consistency: float, rival: float) -> bool:
    """Return whether another artist is likely and this one is not, or this is unlike a consistent artist."""
    if own is None:
        return rival >= answers.STRONG
    unlike = own < answers.UNLIKELY and consistency >= answers.STRONG
    return unlike or (own < answers.POSSIBLE and rival >= answers.NAMED)


class _Artists:
    """Each artist's voice: one part of each performance, filed by the name it was given or else its tag."""

    def __init__(self, voices: Voices) -> None:
        self._voices, snapshot = voices, voices.snapshot
        self._numbers: dict[str, int] = {}
        self.names: list[str] = []
        self._filed: dict[int, dict[int, int]] = defaultdict(dict)
        """For each recording, the row that stands for it with each artist."""
        for row in sorted(range(len(voices.parts)), key=lambda row: -voices.parts[row].sung):
            part = voices.parts[row]
            recording, named = snapshot.recordings[part.recording], snapshot.labels(part)
            person = len(named) == 1 and snapshot.singers[part.names[0].singer or 0].name
            if key := name_key(named[0]) if person else artist_key(recording):
                if key not in self._numbers:
                    self._numbers[key] = len(self.names)
                    self.names.append(named[0] if person else recording.tags.artist)
                self._filed[recording.id].setdefault(self._numbers[key], row)
        labels, rows = np.array([pair for filed in self._filed.values() for pair in filed.items()]).T
        members = {number: rows[own].tolist() for number, own in enumerate(members_of(labels))}
        self.scorer = Scorer(voices.index.space, voices.names_of(members))
        points = voices.index.space.points.take(rows)
        self._groups, self._sums = groups_of(points, labels), group_sums(points.vectors, labels)

    def fit(self, recording: Recording) -> tuple[float | None, float]:
        """Return the chances that its best part, and that a usual one of the artist's, fit the artist's
        others."""
        number = self._numbers.get(artist_key(recording))
        if number is None:
            return None, 0.0
        points = self._voices.index.space.points
        others, total = self._groups.take(np.array([number])), self._sums[number]
        if (own := self._filed[recording.id].get(number)) is not None:
            others = Groups(others.crowding, others.seconds - points.seconds[own], others.sizes - 1)
            total = total - points.vectors[own]
        if not (size := int(others.sizes[0])):
            return None, 0.0
        parts = points.take(self._voices.rows_of(recording.id))
        best = self.scorer.member_chances(parts.vectors @ total / size, parts.singly, others).max()
        if size == 1:
            return float(best), 0.0
        usual = Groups(others.crowding, others.seconds / size, np.ones(1))
        cohesion = np.array([(total @ total - size) / (size * (size - 1))])
        return float(best), float(self.scorer.member_chances(cohesion, usual, others)[0])

    def unfit_rivals(self, recording: Recording) -> list[int]:
        """Return the tagged artist, and anyone whose voice is known from this recording alone."""
        own = self._numbers.get(artist_key(recording))
        alone = [number for number in self._filed[recording.id] if self._groups.sizes[number] == 1]
        return alone if own is None else [*alone, own]
