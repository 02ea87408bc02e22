"""Names that the machine proposes, and the order in which a person should hear them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from vocalorg.arrays import IntArray, unit
from vocalorg.library.model.records import Part, Strength
from vocalorg.library.recognition.results import Reason, Suggestion
from vocalorg.library.recognition.voice_index import Voices, naming_threshold, strength

BLOCK = 2048
STRENGTHS = list(Strength)


def suggestions(voices: Voices, cluster_singers: IntArray) -> list[Suggestion]:
    """At most one question a part. `cluster_singers` is whom each part's cluster is bound to, or -1."""
    asked: dict[int, tuple[int, Reason]] = {}
    for row, singer, reason in _from_decisions(voices):
        asked.setdefault(row, (singer, reason))
    singers = voices.snapshot.singers
    unnamed = [
        row
        for row, part in enumerate(voices.parts)
        if row not in asked and not (part.names and any(singers[d.singer or 0].name for d in part.names))
    ]
    named, clustered = set(voices.named), cluster_singers.tolist()
    asked |= {row: (clustered[row], Reason.VOICE) for row in unnamed if clustered[row] in named}
    guesses = _nearest_singers(voices, [row for row in unnamed if row not in asked])
    asked |= {row: (singer, Reason.VOICE) for row, singer in guesses.items()}

    by_singer = defaultdict(list)
    for row, (singer, _) in asked.items():
        by_singer[singer].append(row)
    profiles = dict(zip(voices.named, voices.named_profiles))
    bar, grades = naming_threshold(voices.method, len(named)), voices.method.thresholds.score
    found = []
    for singer, rows in by_singer.items():
        if singer not in profiles:
            found += [
                Suggestion(voices.parts[r], singers[singer], asked[r][1], Strength.WEAK, None) for r in rows
            ]
            continue
        scores = voices.method.score(voices.index.voices[rows], profiles[singer][None])[:, 0].tolist()
        margin = float(voices.method.margins(profiles[singer][None])[0])
        found += [
            Suggestion(
                voices.parts[row], singers[singer], asked[row][1], strength(score - margin, grades), score
            )
            for row, score in zip(rows, scores)
            if score - margin >= bar or row not in guesses
        ]
    return found


def _nearest_singers(voices: Voices, rows: Sequence[int]) -> dict[int, int]:
    """By cosine, which is cheap under every method; only the nearest is then scored."""
    if not voices.named or not rows:
        return {}
    vectors = voices.index.vectors
    centres = unit(np.array([vectors[voices.members[singer]].sum(axis=0) for singer in voices.named]))
    column = {singer: n for n, singer in enumerate(voices.named)}
    nearest: dict[int, int] = {}
    for first in range(0, len(rows), BLOCK):
        block = list(rows[first : first + BLOCK])
        cosines = vectors[block] @ centres.T
        for n, row in enumerate(block):
            for said in voices.parts[row].rejections:
                if said.singer in column:
                    cosines[n, column[said.singer]] = -np.inf
        winners = cosines.argmax(axis=1)
        allowed = cosines[np.arange(len(block)), winners] > -np.inf
        nearest |= {row: voices.named[n] for row, n, ok in zip(block, winners.tolist(), allowed) if ok}
    return nearest


def _from_decisions(voices: Voices) -> Iterator[tuple[int, int, Reason]]:
    """Questions that follow from what people said, whatever the voices are like."""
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
            scores = voices.method.score(voices.index.voices[open_rows], voices.profiles([singer]))[:, 0]
            yield open_rows[int(scores.argmax())], singer, reason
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
    surest = sorted(
        range(len(found)), key=lambda n: (STRENGTHS.index(found[n].strength), -(found[n].score or 0))
    )
    for place, n in enumerate(surest):
        leads = clusters[n] and clusters[n] not in seen and found[n].reason is Reason.VOICE
        seen.add(clusters[n])
        keys[n] = (found[n].reason is Reason.VOICE, -sizes[clusters[n]] if leads else 0, place)
    return [found[n] for n in sorted(keys, key=keys.__getitem__)]
