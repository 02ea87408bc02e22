"""Questions about a file or a passage: what sounds like it, who it is, and whether it is a given singer."""

import os
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass

import numpy as np

from vocalorg.audio.peaks import Peaks
from vocalorg.errors import CancelledError, ReadError, UnreadableAudioError, VocalorgError
from vocalorg.library.analysis.attribution import attribute
from vocalorg.library.analysis.file_analysis import analyse_file
from vocalorg.library.analysis.part_models import corrected_segments, voice_in
from vocalorg.library.model.paths import listed_path
from vocalorg.library.model.progress import Control, Progress
from vocalorg.library.model.records import AnyPath, Part, PartId, Passage, Recording, Singer, Status, Strength
from vocalorg.library.recognition.voice_index import VoiceKeeper, naming_threshold, strength, voice_rows
from vocalorg.library.storage.store import Store
from vocalorg.matching.ranking import best, rank
from vocalorg.timeline import Segment, SegmentKind, spans_of, total_length


@dataclass(frozen=True)
class Waveform:
    segments: tuple[Segment, ...]
    """With people's corrections."""
    peaks: Peaks


@dataclass(frozen=True)
class Probe:
    """Something to ask about. Making one adds nothing to the library."""

    path: str
    status: Status
    duration: float = 0.0
    parts: tuple[Part, ...] = ()
    recording: Recording | None = None
    """Set if the file is one of the library's."""
    twin: Recording | None = None
    """The library's recording with the very same audio, if the file itself is elsewhere."""
    waveform: Waveform | None = None
    """Only for a file outside the library; `Search.waveform` serves both."""
    problem: str | None = None

    @property
    def voices(self) -> list[Part]:
        """The longest part of each of its voices, the voice that sings most first."""
        turns: dict[int, list[Part]] = {}
        for part in self.parts:
            turns.setdefault(part.voice_number, []).append(part)
        ordered = sorted(turns.values(), key=lambda parts: -sum(part.sung for part in parts))
        return [max(parts, key=lambda part: part.sung) for parts in ordered]


@dataclass(frozen=True)
class Match:
    recording: Recording
    part: Part
    """The recording's part that matches best."""
    score: float
    strength: Strength


@dataclass(frozen=True)
class Candidate:
    singer: Singer
    score: float
    strength: Strength


@dataclass(frozen=True)
class Identity:
    singer: Singer | None
    """None for "nobody known"."""
    candidates: tuple[Candidate, ...]
    """Named singers who have a profile, best first."""


class Search:
    def __init__(self, store: Store, keeper: VoiceKeeper) -> None:
        self._store, self._keeper = store, keeper

    def threshold(self, singer: Singer) -> float:
        """The score from which `verify` calls a match with this singer, unless the user moves it."""
        voices = self._keeper.current()
        margin = voices.method.margins(voices.profiles([singer.id]))[0] if singer.id in voices.members else 0
        return round(voices.method.thresholds.score.possible + float(margin), 3)

    def probe(self, path: AnyPath, control: Control | None = None) -> Probe:
        """Analyse a file, or recall it if it is in the library and unchanged. Raises if it is unreadable."""
        shown = os.path.abspath(path)
        snapshot = self._store.snapshot()
        if recording := self._unchanged(snapshot.listed(path)):
            return Probe(shown, recording.status, recording.duration, recording.parts, recording)
        try:
            reading = analyse_file(
                os.fspath(path), snapshot.method, (), control.checkpoint if control else None
            )
        except (ReadError, UnreadableAudioError) as error:
            raise type(error)(f"{shown}: {error}") from error
        analysis, models = reading.analysis, reading.models
        assert analysis and models
        status, parts = models.status(analysis.duration), attribute(0, models, ())[0]
        twin = snapshot.recordings_by_hash.get(reading.content_hash)
        # The library's own file, only touched or retagged since.
        if twin and twin.status is not Status.PENDING and listed_path(path) in map(listed_path, twin.paths):
            return Probe(shown, twin.status, twin.duration, twin.parts, twin)
        waveform = Waveform(analysis.segments, Peaks(analysis.peaks))
        return Probe(
            shown, status, analysis.duration, parts, None, twin if twin and twin.paths else None, waveform
        )

    def _unchanged(self, path: str) -> Recording | None:
        with self._store.catalogue.reading() as db:
            snapshot = self._store.snapshot()
            location = snapshot.locations_by_path.get(path)
            if location is None or location.recording is None:
                return None
            known = db.execute(
                "SELECT size, mtime_ns, unread FROM locations WHERE id = ?", (location.id,)
            ).fetchone()
        recording = snapshot.recordings[location.recording]
        if recording.status is Status.PENDING:
            return None
        try:
            status = os.stat(path)
        except OSError:  # offline, but we remember it
            return recording
        return (
            recording if known == (status.st_size, status.st_mtime_ns, 0) and not location.problem else None
        )

    def probes(self, paths: Sequence[AnyPath], executor: Executor, control: Control) -> Iterator[Probe]:
        """A probe for each file, in order. An unreadable one gives a probe with a `problem`."""
        ahead = 16  # bounds the memory that finished probes hold
        futures: dict[int, Future[Probe]] = {}
        try:
            for done, path in enumerate(paths):
                for n in range(done + len(futures), min(done + ahead, len(paths))):
                    futures[n] = executor.submit(self.probe, paths[n], control)
                control.checkpoint()
                control.report(Progress(done, len(paths), os.fspath(path), done / len(paths)))
                try:
                    yield futures.pop(done).result()
                except CancelledError:
                    raise
                except VocalorgError as error:
                    yield Probe(os.path.abspath(path), Status.UNREADABLE, problem=str(error))
        finally:
            for future in futures.values():
                future.cancel()

    def probe_passage(self, passage: Passage) -> Probe:
        """A part or a selection of one of the library's recordings."""
        recording = self._store.snapshot().recordings.get(passage.recording)
        if recording is None:
            raise VocalorgError("That recording is no longer in the library.")
        parts = [part for part in recording.parts if (part.start, part.end) == (passage.start, passage.end)]
        if not parts:
            analysis = self._store.analysis(recording)
            segments: Sequence[Segment] = corrected_segments(analysis, recording.decisions)
            # If we heard no singing there, the person who chose the passage is still likely to be right.
            for heard in (segments, [Segment(passage.start, passage.end, SegmentKind.VOCAL)]):
                if voice := voice_in(analysis, heard, passage, self._store.encoder):
                    sung = spans_of(heard, SegmentKind.VOCAL, passage)
                    parts = [
                        Part(
                            passage.start,
                            passage.end,
                            recording.id,
                            total_length(sung),
                            sung[0].start,
                            0,
                            voice,
                        )
                    ]
                    break
        status = Status.ANALYSED if parts else Status.TOO_SHORT
        return Probe(recording.path, status, recording.duration, tuple(parts), recording)

    def waveform(self, of: Probe | Recording) -> Waveform:
        if isinstance(of, Probe) and of.waveform:
            return of.waveform
        recording = of.recording if isinstance(of, Probe) else of
        if recording is None:
            raise VocalorgError("That file could not be read, so it has no waveform.")
        analysis = self._store.analysis(recording)
        return Waveform(corrected_segments(analysis, recording.decisions), Peaks(analysis.peaks))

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
        """The recordings that sound most like a probe's part, leaving out its own and its copies.

        Parts marked `right` or `wrong` refine the ranking. `twin` is the probe's.
        """
        voices = self._keeper.current()
        if not voices.parts:
            return []
        snapshot, index, thresholds = voices.snapshot, voices.index, voices.method.thresholds

        def rows(keys: Collection[PartId]) -> list[int]:
            parts = filter(None, map(snapshot.part, keys))
            return [index.rows[same.id] for part in parts if (same := snapshot.representative(part))]

        def rows_of_performance(recording: int) -> list[int]:
            best_copy = snapshot.recordings.get(snapshot.performance(recording))
            return rows([each.id for each in best_copy.parts]) if best_copy else []

        own = rows_of_performance(part.recording)
        same = rows_of_performance(twin.id) if twin else []
        query = index.space.place(voice_rows([part])[0], without=own + same)
        beta, smoothing = (thresholds.feedback, thresholds.smoothing) if blind_feedback else (0.0, 0.0)
        scores = rank(
            query,
            index.vectors,
            beta=beta,
            smoothing=smoothing,
            without=own,
            right=rows(right),
            wrong=rows(wrong),
        )
        found: dict[int, int] = {}
        for row in best(scores, top * index.most_parts):
            found.setdefault(voices.parts[row].recording, int(row))
        chosen = list(found.values())[:top]
        # Feedback improves the order but inflates the scores, so the wording rests on plain cosines.
        cosines = np.sort(index.vectors[chosen] @ query)[::-1]
        return [
            Match(
                snapshot.recordings[recording],
                voices.parts[row],
                float(scores[row]),
                strength(c, thresholds.similarity),
            )
            for recording, row, c in zip(found, chosen, cosines)
        ]

    def closest_part(self, part: Part, path: AnyPath) -> Part:
        """The part of one of the library's files that sounds most like this one."""
        voices = self._keeper.current()
        snapshot = voices.snapshot
        recording = snapshot.recordings[snapshot.performance(snapshot.known_recording(path).id)]
        if not recording.parts:
            raise VocalorgError(f"Nobody sings in {recording.path}, so it cannot refine a query.")
        rows = [voices.index.rows[own.id] for own in recording.parts]
        cosines = voices.index.vectors[rows] @ voices.index.space.place(voice_rows([part])[0])
        return recording.parts[int(cosines.argmax())]

    def identify(self, part: Part, *, top: int | None = None) -> Identity:
        """Which named singer a part is (equation 15), if it is close enough to any."""
        voices = self._keeper.current()
        if not voices.named:
            return Identity(None, ())
        scores = voices.method.score(voice_rows([part]), voices.named_profiles)[0]
        singers, grades = voices.snapshot.singers, voices.method.thresholds.score
        cleared, order = (
            scores - voices.method.margins(voices.named_profiles),
            best(scores, top or len(scores)),
        )
        candidates = tuple(
            Candidate(singers[voices.named[n]], float(scores[n]), strength(cleared[n], grades)) for n in order
        )
        rejected = {decision.singer for decision in part.rejections}
        closest = next((n for n in order if voices.named[n] not in rejected), None)
        if closest is None or cleared[closest] < naming_threshold(voices.method, len(voices.named)):
            return Identity(None, candidates)
        return Identity(singers[voices.named[closest]], candidates)

    def has_profile(self, singer: Singer) -> bool:
        """Whether some sung part has this name alone, so that the voice is known."""
        return singer.id in self._keeper.current().members

    def verify(self, singer: Singer, parts: Sequence[Part]) -> list[float]:
        """Each part's score against the singer (equation 24), to be compared with `threshold`."""
        voices = self._keeper.current()
        if singer.id not in voices.members:
            raise VocalorgError(
                f"The voice of “{singer.label}” is not known. Name a part in which they sing alone."
            )
        return (
            voices.method.score(voice_rows(parts), voices.profiles([singer.id]))[:, 0].tolist()
            if parts
            else []
        )

    def similar_singers(self, singer: Singer, *, top: int = 5) -> list[Candidate]:
        """The singers whose parts are closest to this one's, by their mean cosine."""
        voices = self._keeper.current()
        others = [key for key in voices.members if key != singer.id]
        if singer.id not in voices.members or not others:
            return []
        vectors = voices.index.vectors
        cosines = vectors @ vectors[voices.members[singer.id]].mean(axis=0)
        means = np.array([cosines[voices.members[key]].mean() for key in others])
        grades = voices.method.thresholds.similarity
        return [
            Candidate(voices.snapshot.singers[others[n]], float(means[n]), strength(means[n], grades))
            for n in best(means, top)
        ]
