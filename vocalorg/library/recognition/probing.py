"""Turning a file or a passage into something that can be asked about, without adding it to the library."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field, replace

from vocalorg.arrays import Arrays
from vocalorg.audio.peaks import Peaks
from vocalorg.errors import CancelledError, ReadError, UnreadableAudioError, VocalorgError
from vocalorg.library.analysis.attribution import attribute
from vocalorg.library.analysis.cached_analysis import CachedAnalysis
from vocalorg.library.analysis.file_analysis import analyse_file
from vocalorg.library.analysis.part_models import corrected_segments, voice_in
from vocalorg.library.ingest.file_changes import is_unchanged
from vocalorg.library.model.paths import listed_path
from vocalorg.library.model.progress import Control, Progress
from vocalorg.library.model.records import AnyPath, Decision, Part, Passage, Recording, Status
from vocalorg.library.storage.store import Store
from vocalorg.timeline import Segment, SegmentKind, spans_of, total_length


@dataclass(frozen=True)
class Waveform:
    """What is needed to draw and to play one programme of a recording."""

    segments: tuple[Segment, ...]
    """The sung, spoken and unsung stretches, with people's corrections."""
    peaks: Peaks
    programme: int = 0
    channel: int = 0
    """The channel of the file that it shows, counting from 1, or 0 for all."""
    second: "Waveform | None" = None
    """The right channel of a half-track tape, of which this is the left."""

    @classmethod
    def of(cls, analysis: CachedAnalysis, decisions: Sequence[Decision] = ()) -> "Waveform":
        return cls(
            corrected_segments(analysis, decisions),
            Peaks(analysis.peaks),
            programme=analysis.programme,
            channel=analysis.channel,
            second=cls.of(analysis.second, decisions) if analysis.second else None,
        )

    @property
    def programmes(self) -> tuple["Waveform", ...]:
        """The waveform of each of the recording's programmes."""
        return (self, self.second) if self.second else (self,)

    def on(self, programme: int) -> "Waveform":
        """Return the waveform of one programme, or of the first if the recording has no such programme."""
        return self.second if self.second and self.second.programme == programme else self


@dataclass(frozen=True)
class Probe:
    """An analysed file or passage to ask about. Making one adds nothing to the library."""

    path: str
    status: Status
    duration: float = 0.0
    parts: tuple[Part, ...] = ()
    recording: Recording | None = None
    """The file's recording, if the file is one of the library's."""
    twin: Recording | None = None
    """The library's recording with the very same audio, if the file itself is elsewhere."""
    waveform: Waveform | None = None
    """This is set only for a file outside the library. `Search.waveform` works for every probe."""
    problem: str | None = None
    fingerprint: Arrays | None = field(default=None, repr=False, compare=False)
    """What `Search.copies_of` goes by. It is set only for a file outside the library."""

    @property
    def voices(self) -> list[Part]:
        """The longest part of each of its voices, the voice that sings most first."""
        turns: dict[int, list[Part]] = {}
        for part in self.parts:
            turns.setdefault(part.voice_number, []).append(part)
        ordered = sorted(turns.values(), key=lambda parts: -sum(part.sung for part in parts))
        return [max(parts, key=lambda part: part.sung) for parts in ordered]


def _with_rejections_of(twin: Recording, part: Part) -> Part:
    """Give a part of an outside file the rejections that people made there in the very same audio."""
    same = [own for own in twin.parts if own.overlap(part) > part.length / 2]
    return replace(part, rejections=same[0].rejections) if same else part


class Prober:
    """Makes probes from files and passages, and fetches their waveforms."""

    def __init__(self, store: Store) -> None:
        self._store = store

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
        if twin and twin.paths:
            parts = tuple(_with_rejections_of(twin, part) for part in parts)
        return Probe(
            shown,
            status,
            analysis.duration,
            parts,
            twin=twin if twin and twin.paths else None,
            waveform=Waveform.of(analysis),
            fingerprint=analysis.fingerprint,
        )

    def _unchanged(self, path: str) -> Recording | None:
        """Return the analysed recording in one of the library's files, unless the file has changed since."""
        snapshot = self._store.snapshot()
        location = snapshot.locations_by_path.get(path)
        if location is None or location.recording is None or location.problem:
            return None
        recording = snapshot.recordings[location.recording]
        usable = recording.status is not Status.PENDING and is_unchanged(self._store.catalogue, location)
        return recording if usable else None

    def probes(self, paths: Sequence[AnyPath], executor: Executor, control: Control) -> Iterator[Probe]:
        """Yield a probe for each file, in order. An unreadable one gives a probe with a `problem`."""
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
        """Make a probe of a part or a selection in one of the library's recordings."""
        recording = self._store.snapshot().recordings.get(passage.recording)
        if recording is None:
            raise VocalorgError("That recording is no longer in the library.")
        passage = recording.placed(passage)
        span = passage.start, passage.end
        parts = [part for part in recording.parts if (part.start, part.end) == span and part.overlap(passage)]
        if not parts:
            analysis = self._store.analysis(recording).on(passage.programme)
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
                            programme=analysis.programme,
                        )
                    ]
                    break
        status = Status.ANALYSED if parts else Status.TOO_SHORT
        return Probe(recording.path, status, recording.duration, tuple(parts), recording)

    def waveform(self, of: Probe | Recording) -> Waveform:
        """Return the peaks and segments of a probe or a recording."""
        if isinstance(of, Probe) and of.waveform:
            return of.waveform
        recording = of.recording if isinstance(of, Probe) else of
        if recording is None:
            raise VocalorgError("That file could not be read, so it has no waveform.")
        return Waveform.of(self._store.analysis(recording), recording.decisions)
