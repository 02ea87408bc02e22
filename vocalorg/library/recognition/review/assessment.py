"""For one state of a library: how likely each part's name or guess is wrong, and what hearing it is worth."""

import threading
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray, IntArray, positions
from vocalorg.library.model.records import Part
from vocalorg.library.recognition import answers
from vocalorg.library.recognition.answers import Candidate
from vocalorg.library.recognition.results import Reason
from vocalorg.library.recognition.review.part_states import PartStates, states_of
from vocalorg.library.recognition.review.questions import Question, Remaining, Topic, topic_of_guess
from vocalorg.library.recognition.voices import Voices, ruled_out
from vocalorg.matching.standings import Standings, standings_of
from vocalorg.matching.worth import settled_by

CANDIDATES = 3
WORD_ODDS = 19.0
"""The odds, before the voice is considered, that a name is right if it came from elsewhere than the voice,
as an imported one did. This is an assumption. A spot check measures it for one library."""


class Assessment:
    """The chances and the worth of every part of a snapshot, which must have at least one. It never changes.

    With an `earlier` assessment, only what has changed since is worked out again.
    """

    def __init__(self, voices: Voices, earlier: "Assessment | None" = None) -> None:
        self.voices = voices
        self.states: PartStates = states_of(voices.snapshot, earlier.states if earlier else None)
        states, with_names = self.states, voices.roster.with_names
        self._heard_singers = np.unique(states.singers[states.heard & ~states.duets])
        # A voice that a person has heard and set apart is offered like any singer, though it has no name.
        nameless = [key for key in self._heard_singers.tolist() if key not in with_names]
        self._scorer = voices.scorer_knowing(*nameless)
        self.unheard: BoolArray = ~states.heard & np.isin(states.singers, [*with_names, *nameless])
        self.unnamed: BoolArray = ~states.heard & ~self.unheard
        borne = np.where(self.unnamed, -1, states.singers)
        before = earlier._standings if earlier else None
        if earlier and before and earlier.voices.index is not voices.index:
            is_comparable = earlier.voices.index.backend == voices.index.backend
            old_rows = positions(voices.index.keys, earlier.voices.index.keys)
            before = before.moved_to(self._scorer.space, old_rows) if is_comparable else None
        self._standings: Standings = standings_of(self._scorer, borne, earlier=before)

        odds, own = np.exp(self._standings.odds()), self._own_odds()
        self._nobody = 1 / (1 + odds.sum(axis=1) + own)
        self._chances, self.own_chances = odds * self._nobody[:, None], own * self._nobody
        right = np.where(self.unheard, self.own_chances, self._chances.max(axis=1, initial=0.0))
        self.wrong: FloatArray = np.where(states.heard, 0.0, 1 - right)
        """For each part, the chance that its unheard name or its likeliest singer is wrong."""
        self._settles = settled_by(
            voices.index.links, wrong=self.wrong, new=self._nobody, shift=self._scorer.shift
        )

    def _own_odds(self) -> FloatArray:
        """Return the odds of each unheard name against "nobody known", and 0 for the other parts."""
        by_voice = np.exp(self._standings.own_odds())
        # The voice's odds include the chance of meeting any one singer, which a person's word replaces.
        by_voice[self.states.imported] *= WORD_ODDS * self._scorer.space.variety
        is_unscored = np.isnan(by_voice) | self.states.duets
        return np.where(self.unheard, np.where(is_unscored, WORD_ODDS, by_voice), 0.0)

    @cached_property
    def remaining(self) -> Remaining:
        return Remaining(
            heard=int(self.states.heard.sum()),
            unheard=int(self.unheard.sum()),
            unnamed=int(self.unnamed.sum()),
            skipped=int((self.states.skipped & ~self.states.heard).sum()),
            wrong_names=float(self.wrong[self.unheard].sum()),
            wrong_guesses=float(self.wrong[self.unnamed].sum()),
        )

    @cached_property
    def worth(self) -> FloatArray:
        """For each part, the number of names and guesses that hearing it can be expected to put right."""
        worth = np.where(self.states.heard, 0.0, self.wrong + self._settles)
        worth[list(self.hints)] += 1  # the answer also places a name that applies to no part yet
        for row, (_, chance, parts) in self.twins.items():
            worth[row] += chance * parts
        return worth

    @cached_property
    def order(self) -> IntArray:
        """The rows about which there is a question, skipped or not, with the greatest worth first."""
        is_open = ~self.states.heard
        is_open[list(self.twins)] = True
        rows = np.flatnonzero(is_open)
        return rows[np.argsort(-self.worth[rows].astype(np.float32), kind="stable")]

    @cached_property
    def hints(self) -> dict[int, tuple[int, Reason]]:
        """By row, a singer who was named for the recording and not for a part, and how. Each singer is asked
        about on their likeliest part."""
        voices, hints = self.voices, {}
        for singer, parts, reason in _loose_names(voices):
            rows = [voices.index.rows[p.id] for p in parts if not p.names and singer not in ruled_out(p)]
            if rows := [row for row in rows if row not in hints]:
                ranked = [(self._rivals(row).get(singer, 0.0), voices.parts[row].sung, row) for row in rows]
                hints[max(ranked)[2]] = singer, reason
        return hints

    @cached_property
    def twins(self) -> dict[int, tuple[int, float, int]]:
        """By the row that stands for a singer: another singer who may be the same person, the chance of it,
        and the first singer's number of parts.

        Two singers whom a person has both heard and named are taken to be different.
        """
        scorer, standings, voices = self._scorer, self._standings, self.voices
        if len(scorer.singers) < 2:
            return {}
        is_named = np.isin(scorer.singers, voices.named)
        is_settled = is_named & np.isin(scorer.singers, self._heard_singers)
        ones = np.flatnonzero(~is_settled)
        rows = np.array([voices.members[key][0] for key in scorer.singers[ones].tolist()], int)
        others = scorer.columns_of(standings.singers[rows, self._chances[rows].argmax(axis=1)])
        chances = scorer.singer_merge_chances(ones, others)
        apart = {(self.states.singers[row], singer) for row, singer in voices.rejections}
        twins = {}
        for n in np.flatnonzero(answers.is_possible(chances) & (ones != others)).tolist():
            one, other = scorer.singers[[ones[n], others[n]]].tolist()
            if (one, other) not in apart and (other, one) not in apart:
                apart.add((one, other))  # so that the pair is not asked about from its other side too
                twins[int(rows[n])] = other, float(chances[n]), len(voices.members[one])
        return twins

    def _rivals(self, row: int) -> dict[int, float]:
        """Return the chance of each shortlisted singer, which leaves out the part's own and the rejected."""
        listed = zip(self._standings.singers[row].tolist(), self._chances[row].tolist())
        return {singer: chance for singer, chance in listed if chance > 0}

    def question(self, row: int, *, about_part: bool = False) -> Question:
        """Return the question about a row. With `about_part` it is never about two singers being one."""
        part, singers, chances = self.voices.parts[row], self.voices.snapshot.singers, self._rivals(row)
        guess: int | None
        reason, settles = None, float(self._settles[row])
        if row in self.twins and not about_part:
            guess, chance, settles = self.twins[row]
            topic, chances = Topic.SAME_SINGER, {guess: chance}
        elif self.unheard[row]:
            topic, guess = Topic.UNHEARD, int(self.states.singers[row])
            chances[guess] = float(self.own_chances[row])
            reason = Reason.ATYPICAL if row in self.voices.atypical else None
        elif row in self.hints:
            topic, (guess, reason) = Topic.SUGGESTION, self.hints[row]
            chances.setdefault(guess, 0.0)
        else:
            guess = max(chances, key=chances.__getitem__, default=None)
            topic = topic_of_guess(max(chances.values(), default=0.0))
        offered = sorted(chances, key=lambda key: (key != guess, -chances[key]))[:CANDIDATES]
        candidates = [Candidate(singers[key], chances[key]) for key in offered]
        return Question(
            part=part,
            topic=topic,
            candidates=tuple(sorted(candidates, key=lambda candidate: -candidate.score)),
            guess=candidates[0] if candidates else None,
            reason=reason,
            present=tuple(singers[name.singer or 0] for name in part.names),
            settles=settles,
        )

    def sample_of(self, singer: int, *, other_than: Part) -> Part | None:
        """Return the best part by which to know a singer: one that was heard, with much singing."""
        parts = self.voices.parts
        rows = [row for row in self.voices.members.get(singer, ()) if parts[row].id != other_than.id]
        ranked = [(self.states.heard[row], -self.wrong[row], parts[row].sung, row) for row in rows]
        return parts[max(ranked)[-1]] if ranked else None


class Assessor:
    """Hands out assessments, and makes each from the one before. Any thread may call it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: Assessment | None = None

    def reset(self) -> None:
        """Let go of all that was worked out from voices."""
        self._latest = None

    def assess(self, voices: Voices) -> Assessment:
        with self._lock:
            latest = self._latest
            if latest and latest.voices is voices:
                return latest
            made = Assessment(voices, latest)
            # Clustering may come late with an older snapshot, which must not displace the newest.
            if latest is None or voices.snapshot.revision >= latest.voices.snapshot.revision:
                self._latest = made
            return made


def _loose_names(voices: Voices) -> Iterator[tuple[int, list[Part], Reason]]:
    """Yield each named singer who is tied to a recording but to no part of it, with the possible parts."""
    snapshot = voices.snapshot
    for recording in [each for each in snapshot.recordings.values() if each.unplaced or each.replaces]:
        if not recording.paths or not recording.parts or snapshot.performance(recording.id) != recording.id:
            continue
        for said in recording.unplaced:
            parts = [part for part in recording.parts if part.overlap(said)]
            is_placed = any(name.singer == said.singer for part in parts for name in part.names)
            if said.singer and snapshot.singers[said.singer].name and not is_placed:
                yield said.singer, parts, Reason.SOMEWHERE
        if recording.replaces and recording.replaces in snapshot.recordings:
            for singer in snapshot.recordings[recording.replaces].singers:
                if snapshot.singers[singer].name and singer not in recording.singers:
                    yield singer, list(recording.parts), Reason.OVERWRITTEN
