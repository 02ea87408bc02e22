"""Questions about a part: what sounds like it, who it is, and whether it is a given singer."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vocalorg.errors import VocalorgError
from vocalorg.library.ingest.find_copies import copies_of
from vocalorg.library.model.records import AnyPath, Part, PartId, Recording, Singer
from vocalorg.library.recognition import answers
from vocalorg.library.recognition.answers import Candidate, Identity
from vocalorg.library.recognition.findings import CloseSinger, Findings, Match
from vocalorg.library.recognition.probing import Probe, Prober
from vocalorg.library.recognition.voices import VoiceKeeper, Voices, ruled_out
from vocalorg.library.storage.store import Store
from vocalorg.matching.groups import groups_of, mean_vectors
from vocalorg.matching.ranking import best
from vocalorg.matching.scorer import SHORTLIST

CLOSEST_SINGERS = 3
"""So many singers are offered for comparing by ear."""


@dataclass(frozen=True)
class Check:
    """A file that was checked for a singer."""

    probe: Probe
    """The analysed file, without its waveform."""
    scores: Sequence[float]
    """The score of each of the probe's parts, as `Search.verify` gives them."""

    @property
    def best(self) -> float:
        """The highest of the scores, or minus infinity if there is none."""
        return max(self.scores, default=-np.inf)


class Search(Prober):
    """Answers questions about voices. It changes nothing in the library."""

    def __init__(self, store: Store, keeper: VoiceKeeper) -> None:
        super().__init__(store)
        self._keeper = keeper
        self._latest_copies: tuple[object, int, list[str]] = (None, 0, [])

    def findings(
        self,
        probe: Probe,
        part: Part | None,
        *,
        top: int = 20,
        right: Collection[PartId] = (),
        wrong: Collection[PartId] = (),
        blind_feedback: bool = True,
    ) -> Findings:
        """Say who one of a probe's parts is, and what sounds like it. The options are as in `query`."""
        voices = self._keeper.current()
        snapshot = voices.snapshot
        if part is None:
            return Findings(snapshot, probe)
        if probe.recording and (now := snapshot.part(part.id)) and now.end == part.end:
            part = replace(part, rejections=now.rejections)  # a person may have said more since it was probed
        matches = self.query(
            part, top=top, twin=probe.twin, right=right, wrong=wrong, blind_feedback=blind_feedback
        )
        copies = {snapshot.performance(recording.id) for recording in self.copies_of(probe)}
        rejected = dict.fromkeys(ruled_out(part))
        candidates = self.identify(part, top=CLOSEST_SINGERS + len(rejected)).candidates
        closest = [each for each in candidates if not each.rejected and each.singer.id in voices.members]
        return Findings(
            snapshot,
            probe,
            part,
            closest=tuple(
                CloseSinger(each, _best_sample(voices, each.singer, part))
                for each in closest[:CLOSEST_SINGERS]
            ),
            rejected=tuple(snapshot.singers[key] for key in rejected if key in snapshot.singers),
            matches=tuple(replace(match, same_performance=match.recording.id in copies) for match in matches),
            marks=dict.fromkeys(right, True) | dict.fromkeys(wrong, False),
        )

    def copies_of(self, probe: Probe) -> list[Recording]:
        """Return the library's recordings of the same performance as an outside file, whatever its format."""
        if probe.fingerprint is None:
            return []
        held = self._store.snapshot().recordings_by_hash
        # A query is repeated at each refinement, and this reads a signature of every recording.
        fingerprint, count, hashes = self._latest_copies
        if fingerprint is not probe.fingerprint or count != len(held):
            hashes = copies_of(self._store.catalogue, probe.fingerprint)
            self._latest_copies = probe.fingerprint, len(held), hashes
        hashes = [*hashes, probe.twin.content_hash] if probe.twin else hashes
        return [held[key] for key in dict.fromkeys(hashes) if key in held and held[key].paths]

    def query(
        self,
        part: Part,
        *,
        top: int = 20,
        twin: Recording | None = None,
        right: Collection[PartId] = (),
        wrong: Collection[PartId] = (),
        blind_feedback: bool = True,
    ) -> list[Match]:
        """Return the recordings that sound most like a probe's part, leaving out its own and its copies.

        Parts marked `right` or `wrong` refine the ranking. `twin` is the probe's.
        """
        voices = self._keeper.current()
        if not voices.parts:
            return []

        def rows(keys: Collection[PartId]) -> list[int]:
            parts = filter(None, map(voices.snapshot.part, keys))
            return [
                voices.index.rows[same.id] for part in parts if (same := voices.snapshot.representative(part))
            ]

        own = voices.rows_of(part.recording)
        same_audio = [*own, *(voices.rows_of(twin.id) if twin else ())]
        query = voices.index.space.place([part.voice], np.array([part.sung]), without=same_audio)
        scores = voices.scorer.rank(
            query, without=own, right=rows(right), wrong=rows(wrong), feedback=blind_feedback
        )
        found: dict[int, int] = {}
        for row in best(scores, top * voices.index.most_parts).tolist():
            found.setdefault(voices.parts[row].recording, row)
        chosen = list(found.values())[:top]
        return [
            Match(voices.snapshot.recordings[recording], voices.parts[row], float(scores[row]), chance)
            for recording, row, chance in zip(
                found, chosen, voices.scorer.pair_chances(query, chosen).tolist()
            )
        ]

    def closest_part(self, part: Part, path: AnyPath) -> Part:
        """Return the part of one of the library's files that sounds most like this one."""
        voices = self._keeper.current()
        recording = voices.snapshot.known_recording(path)
        if not (rows := voices.rows_of(recording.id)):
            raise VocalorgError(f"Nobody sings in {recording.path}, so it cannot refine a query.")
        return voices.parts[rows[int(voices.scorer.pair_chances(voices.points_of([part]), rows).argmax())]]

    def identify(self, part: Part, *, top: int | None = None) -> Identity:
        """Say which named singer a part is, if any. `top` limits the candidates, and never changes the
        answer."""
        voices = self._keeper.current()
        if not voices.named:
            return Identity(())
        point, rejected = voices.points_of([part]), ruled_out(part)
        singers = voices.named
        if top and top <= SHORTLIST:
            singers = voices.scorer.shortlist(point, rejected=[rejected]).singers[0].tolist()
        chances = voices.scorer.chances(point, singers, rejected=[rejected])[0]
        return Identity(
            tuple(
                Candidate(voices.snapshot.singers[singers[n]], float(chances[n]), singers[n] in rejected)
                for n in best(chances, top or len(singers))
            )
        )

    def has_profile(self, singer: Singer) -> bool:
        """Return whether some sung part has this name alone, so that the singer's voice is known."""
        return singer.id in self._keeper.current().members

    def threshold(self, singer: Singer) -> float:
        """Return the score from which `verify` calls a match, unless the user moves it."""
        return answers.POSSIBLE

    def verify(self, singer: Singer, parts: Sequence[Part]) -> list[float]:
        """Return each part's chance of being the singer, to be compared with `threshold`."""
        voices = self._keeper.current()
        if singer.id not in voices.members:
            raise VocalorgError(
                f"The voice of “{singer.label}” is not known. Name a part in which they sing alone."
            )
        if not parts:
            return []
        scorer, rejected = voices.scorer_knowing(singer.id), [*map(ruled_out, parts)]
        return scorer.chances(voices.points_of(parts), [singer.id], rejected=rejected)[:, 0].tolist()

    def check(self, singer: Singer, probes: Iterable[Probe]) -> list[Check]:
        """Verify every part of each probe. If the singer's voice is not known, the checks have no scores."""
        known = self.has_profile(singer)
        return [
            Check(
                replace(probe, waveform=None, fingerprint=None),
                self.verify(singer, probe.parts) if known else [],
            )
            for probe in probes
        ]

    def similar_singers(self, singer: Singer, *, top: int = 5) -> list[Candidate]:
        """Return the singers who are likeliest to be the same person as this one."""
        voices = self._keeper.current()
        if singer.id not in voices.members:
            return []
        singers, groups = list(voices.members), list(voices.members.values())
        points = voices.index.space.points.take(np.concatenate(groups))
        labels, own = np.repeat(np.arange(len(groups)), [*map(len, groups)]), singers.index(singer.id)
        means, sides = mean_vectors(points, labels), groups_of(points, labels)
        chances = voices.scorer.merge_chances(means @ means[own], sides, sides.take(np.array([own])))
        chances[own] = -np.inf
        return [Candidate(voices.snapshot.singers[singers[n]], float(chances[n])) for n in best(chances, top)]


def _best_sample(voices: Voices, singer: Singer, part: Part) -> Part:
    """Return the singer's part that sounds most like this one, from another performance if they have one."""
    own = set(voices.rows_of(part.recording))
    rows = [row for row in voices.members[singer.id] if row not in own] or voices.members[singer.id]
    return voices.parts[rows[int(voices.scorer.pair_chances(voices.points_of([part]), rows).argmax())]]
