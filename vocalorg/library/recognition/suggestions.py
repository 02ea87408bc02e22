"""Names that the machine proposes, which lists show and exports may include."""

import numpy as np

from vocalorg.arrays import IntArray
from vocalorg.library.recognition import answers
from vocalorg.library.recognition.results import Reason, Suggestion
from vocalorg.library.recognition.review.assessment import Assessment
from vocalorg.library.recognition.voices import Voices, ruled_out


def suggestions(assessment: Assessment, cluster_singers: IntArray) -> list[Suggestion]:
    """Return at most one suggestion a part, in the order of the review queue.

    `cluster_singers` is whom each part's cluster is bound to, or -1.
    """
    voices = assessment.voices
    singers, parts = voices.snapshot.singers, voices.parts
    doubts = {row: (parts[row].names[0].singer or 0, Reason.ATYPICAL) for row in voices.atypical}
    found = {
        row: Suggestion(parts[row], singers[singer], reason, _chance(voices, row, singer))
        for row, (singer, reason) in (doubts | assessment.hints).items()
    }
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
        # A doubtful member of a named cluster always gets a suggestion, or it would stay unnamed unnoticed.
        asked = answers.is_possible(chances) | (
            np.isin(cluster_singers[unnamed], voices.named) & (chances > 0)
        )
        for n in np.flatnonzero(asked).tolist():
            row = unnamed[n]
            found[row] = Suggestion(parts[row], singers[int(likeliest[n])], Reason.VOICE, float(chances[n]))
    rows = np.array(sorted(found), int)
    return [found[row] for row in rows[np.argsort(-assessment.worth[rows], kind="stable")].tolist()]


def _chance(voices: Voices, row: int, singer: int) -> float | None:
    if singer not in voices.members:
        return None
    point, rejected = voices.index.space.points.take([row]), [ruled_out(voices.parts[row])]
    return float(voices.scorer.chances(point, [singer], rejected=rejected)[0, 0])
