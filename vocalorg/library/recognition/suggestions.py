"""Names that the machine proposes, and the order in which a person should hear them."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from vocalorg.arrays import FloatArray, IntArray
from vocalorg.library.model.records import Part
from vocalorg.library.recognition import answers
from vocalorg.library.recognition.results import Reason, Suggestion
from vocalorg.library.recognition.voices import Voices, ruled_out


def suggestions(voices: Voices, cluster_singers: IntArray) -> list[Suggestion]:
    """Return at most one suggestion a part. `cluster_singers` is whom each part's cluster is bound to, or
    -1."""
    singers, parts = voices.snapshot.singers, voices.parts
    found: dict[int, Suggestion] = {}
    for row, singer, reason in _from_decisions(voices):
        if row not in found:
            score = float(_chances(voices, [row], singer)[0]) if singer in voices.members else None
            found[row] = Suggestion(parts[row], singers[singer], reason, score)
    unnamed = [
        row
        for row, part in enumerate(parts)
        if row not in found
        and not (part.names and any(singers[name.singer or 0].name for name in part.names))
    ]
    if unnamed and voices.named:
        points, rejected = voices.index.space.points.take(unnamed), [ruled_out(parts[row]) for row in unnamed]
        listed = voices.scorer.shortlist(points, rejected=rejected)
        likeliest, chances = listed.singers[:, 0], listed.chances[:, 0]
        # A doubtful member of a named cluster is always asked about, or it would stay unnamed unnoticed.
        asked = answers.is_possible(chances) | (
            np.isin(cluster_singers[unnamed], voices.named) & (chances > 0)
        )
        for n in np.flatnonzero(asked).tolist():
            row = unnamed[n]
            found[row] = Suggestion(parts[row], singers[int(likeliest[n])], Reason.VOICE, float(chances[n]))
    return list(found.values())


def _chances(voices: Voices, rows: Sequence[int], singer: int) -> FloatArray:
    rejected = [ruled_out(voices.parts[row]) for row in rows]
    return voices.scorer.chances(voices.index.space.points.take(rows), [singer], rejected=rejected)[:, 0]


def _from_decisions(voices: Voices) -> Iterator[tuple[int, int, Reason]]:
    """Yield the row, singer and reason of each question that follows from what people said."""
    snapshot, rows = voices.snapshot, voices.index.rows
    for row in voices.atypical:
        yield row, voices.parts[row].names[0].singer or 0, Reason.ATYPICAL

    def propose(
        singer: int | None, parts: Sequence[Part], reason: Reason
    ) -> Iterator[tuple[int, int, Reason]]:
        """Ask about the likeliest of these parts."""
        if singer is None or not snapshot.singers[singer].name:
            return
        open_rows = [
            rows[p.id] for p in parts if not p.names and all(d.singer != singer for d in p.rejections)
        ]
        if len(open_rows) > 1 and singer in voices.members:
            yield open_rows[int(_chances(voices, open_rows, singer).argmax())], singer, reason
        elif open_rows:
            yield max(open_rows, key=lambda row: voices.parts[row].sung), singer, reason

    for recording in snapshot.recordings.values():
        if not (recording.unplaced or recording.replaces):
            continue
        if not recording.paths or not recording.parts or snapshot.performance(recording.id) != recording.id:
            continue
        for said in recording.unplaced:
            parts = [part for part in recording.parts if part.overlap(said)]
            if not any(name.singer == said.singer for part in parts for name in part.names):
                yield from propose(said.singer, parts, Reason.SOMEWHERE)
        if recording.replaces and recording.replaces in snapshot.recordings:
            for singer in snapshot.recordings[recording.replaces].singers:
                if singer not in recording.singers:
                    yield from propose(singer, recording.parts, Reason.OVERWRITTEN)


def most_useful_first(found: Sequence[Suggestion], clusters: Sequence[int]) -> list[Suggestion]:
    """Doubts about a name already given come first. Then the best of each cluster, since its answer
    bears on all the rest; then the others, surest first. `clusters` is each suggestion's, or 0."""
    sizes, seen, keys = Counter(clusters), set(), {}
    surest = sorted(range(len(found)), key=lambda n: -(found[n].score or 0))
    for place, n in enumerate(surest):
        leads = clusters[n] and clusters[n] not in seen and found[n].reason is Reason.VOICE
        seen.add(clusters[n])
        keys[n] = (found[n].reason is Reason.VOICE, -sizes[clusters[n]] if leads else 0, place)
    return [found[n] for n in sorted(keys, key=keys.__getitem__)]
