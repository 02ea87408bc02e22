"""Loading and playing the audio that the waveform shows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf

from PySide6.QtCore import QObject, QTimer, Signal

from vocalorg.audio.playback import Piece, Player
from vocalorg.engine import Lane
from vocalorg.errors import VocalorgError
from vocalorg.gui.loaded_audio import LoadedAudio, load_audio
from vocalorg.gui.selection import Selectable, path_of, recording_of
from vocalorg.gui.session import Session
from vocalorg.library import Library, Location, Part, Passage, Recording, Status
from vocalorg.library.analysis.part_models import corrections
from vocalorg.timeline import Span

SAMPLE_SECONDS = 5.0
"""A sample is long enough to recognise a voice, and short enough to hear a cluster in half a minute."""
FRAME_MS = 33


class Playback(QObject):
    """The audio that is loaded, the playhead and the selected passage, with the operations that play them."""

    loaded = Signal()
    """Other audio was loaded, or the loaded audio has changed."""
    moved = Signal()
    changed = Signal()
    """Playing started or stopped, or the selected span changed."""
    sampling = Signal(object)
    """Emitted with the item whose sample has begun to play."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._player = session, Player()
        self.audio: LoadedAudio | None = None
        self.time = 0.0
        self.selection: Span | None = None
        self.singing_only = self.voice_alone = self.loop = False
        self._samples: Sequence[LoadedAudio] = ()
        self._wanted: Selectable | None = None
        self._play_when_loaded = False
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._follow)
        session.selection_changed.connect(self._follow_selection)
        session.changed.connect(self._refresh)
        session.opened.connect(self.clear)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def ready(self) -> bool:
        """Whether some audio is loaded, or is being loaded."""
        return self._wanted is not None

    @property
    def passage(self) -> Passage | None:
        """The selected span as a passage, or None if there is none or the file is not in the library."""
        return self.audio.passage(self.selection) if self.selection and self.audio else None

    def _follow_selection(self) -> None:
        focus = self._session.focus
        if focus is not None and not _same(focus, self._wanted):
            self.load(focus, play=self.playing or self._play_when_loaded)
        elif self.selection:  # or commands would go on applying to the passage, and not to the row
            self.select(None)

    def load(self, item: Selectable, *, play: bool = False, at: float | None = None) -> None:
        """Load an item on a worker, put the playhead `at` a time or at its opening, and perhaps play it."""
        self._wanted, self._play_when_loaded = item, play
        self._silence()

        def done(audio: LoadedAudio) -> None:
            self._show(audio, audio.opening if at is None else at)
            if self._play_when_loaded:
                self.play()

        self._fetch(lambda library: load_audio(library, item), done)

    def stand_for(self, item: Selectable) -> None:
        """Let the loaded audio stand for another part of its recording, or for all of it, and play on."""
        if self.audio and self._wanted is self.audio.item:
            self.audio, self._wanted = replace(self.audio, item=item), item

    def turn_over(self) -> None:
        """Go to the other channel of a half-track tape, at the same time, and play on."""
        if self.audio and self.audio.other and not self._session.engine.busy("audio"):
            audio = self.audio.turned_over()
            if audio.recording:
                audio = replace(audio, item=audio.part_at(self.time) or audio.recording)
            self._show(audio, self.time)
            self.replan()

    def _fetch(
        self, work: Callable[[Library], object], done: Callable[..., object], *, deferred: bool = False
    ) -> None:
        def failed(error: BaseException) -> None:
            self.clear()
            self._session.engine.failed.emit(error)

        self._session.run(
            Lane.WAVEFORMS,
            lambda library, _: work(library),
            done,
            key="audio",
            failed=failed,
            deferred=deferred,
        )

    def _show(self, audio: LoadedAudio | None, time: float) -> None:
        self.audio, self.time, self.selection = audio, time, None
        self._wanted = audio.item if audio else None
        self.loaded.emit()
        self.moved.emit()
        self.changed.emit()

    def clear(self) -> None:
        self._session.engine.cancel("audio")
        self.pause()
        self._show(None, 0.0)

    def _refresh(self) -> None:
        """Update the loaded audio after a correction, the end of its analysis, or its removal from the
        library.
        """
        old, snapshot = self.audio, self._session.snapshot
        if old is None or self._session.engine.busy("audio"):
            return
        now = recording_of(snapshot, old.item)
        if (old.recording and not now) or (
            isinstance(old.item, Location) and old.item.id not in snapshot.entries
        ):
            self.clear()
        elif now is old.recording:
            return
        elif now and old.recording and _drawn_from(now) == _drawn_from(old.recording):
            self._update(replace(old, recording=now, path=path_of(snapshot, old.item)))
        else:
            self._fetch(
                lambda library: load_audio(library, old.item, programme=old.programme),
                self._update,
                deferred=True,
            )

    def _update(self, audio: LoadedAudio) -> None:
        shown = self.audio
        if shown and shown.recording and audio.recording and shown.recording.id == audio.recording.id:
            audio = replace(audio, item=shown.item)  # another of its parts may have been chosen meanwhile
        if self.audio and self.audio.item is audio.item:
            sounds_alike = _hearing(audio) == _hearing(self.audio)
            self.audio = audio
            self.loaded.emit()
            self.changed.emit()
            if not sounds_alike:
                self.replan()
        if self._play_when_loaded:
            self.play()

    def toggle(self) -> None:
        if self.playing or self._play_when_loaded:
            self.pause()
        else:
            self.play()

    def play(self) -> None:
        """Play from the playhead to the end of the selected span if there is one, or else of the file."""
        self._play_when_loaded = self._session.engine.busy("audio")
        if self._play_when_loaded or not (audio := self.audio):
            return
        whole = self.selection or Span(0.0, audio.waveform.duration if audio.waveform else inf)
        start = self.time if whole.start <= self.time < whole.end - 0.1 else whole.start
        spans = [Span(start, whole.end)]
        if self.singing_only and audio.passages and not self.selection:
            spans = [Span(max(s.start, start), s.end) for s in audio.passages if s.end > start + 0.1]
            spans = spans or audio.passages
            again = [Span(s.start, min(s.end, spans[0].start)) for s in audio.passages]
        else:
            again = [Span(whole.start, start)]
        if self.loop:
            spans += [span for span in again if span.length > 0]
        level = audio.piece(self.selection or audio.part_at(start) or whole)
        self._samples = ()
        self._start([replace(level, start=span.start, end=span.end) for span in spans], loop=self.loop)

    def play_span(self, span: Span) -> None:
        if self.audio:
            self._samples = ()
            self._start([self.audio.piece(span)])

    def play_samples(self, selected: Sequence[Selectable]) -> None:
        """Play a few seconds of clear singing from each item, with the waveform following."""
        self.pause()

        def done(samples: list[LoadedAudio]) -> None:
            self._samples = samples
            self._show(samples[0], samples[0].opening)
            self.sampling.emit(samples[0].item)
            self._start([t.piece(Span(t.opening, t.opening + SAMPLE_SECONDS)) for t in samples])

        if selected:
            self._fetch(lambda library: [load_audio(library, item) for item in selected], done)

    def _start(self, pieces: Sequence[Piece], *, loop: bool = False) -> None:
        if self.voice_alone:
            pieces = [*map(_with_voice_alone, pieces)]
        try:
            self._player.play(pieces, loop=loop)
        except VocalorgError as error:
            self._silence()
            self._session.warned.emit(str(error))
        else:
            self._timer.start()
            self._follow()
            self.changed.emit()

    def pause(self) -> None:
        self._play_when_loaded = False
        self._silence()

    def _silence(self) -> None:
        self._player.stop()
        self._timer.stop()
        self._samples = ()
        self.changed.emit()

    def seek(self, time: float) -> None:
        self.time = time
        self.moved.emit()
        self.changed.emit()
        self.replan()

    def replan(self) -> None:
        """If audio is playing, restart it at the playhead, so that changed options take effect."""
        if self.playing:
            self.play()

    def set_voice_alone(self, wanted: bool) -> None:
        """Turn the accompaniment down or up again, in what is playing and in all that follows."""
        self.voice_alone = wanted
        if self._samples:
            self.step(0)
        else:
            self.replan()

    def select(self, span: Span | None) -> None:
        self.selection = span
        self.changed.emit()
        if span:
            self.seek(span.start)

    def step(self, direction: int) -> None:
        """Go to the next (1) or previous (-1) sung passage or, while samples are playing, sample."""
        if self._samples and (position := self._player.position):
            self.play_samples([audio.item for audio in self._samples[max(position[0] + direction, 0) :]])
        elif self.audio:
            starts = [span.start for span in self.audio.passages]
            later, earlier = (
                [s for s in starts if s > self.time + 0.05],
                [s for s in starts if s < self.time - 1],
            )
            self.select(None)
            self.seek(next(iter(later), self.time) if direction > 0 else next(reversed(earlier), 0.0))

    def _follow(self) -> None:
        if (position := self._player.position) is None:
            error = self._player.error
            self._silence()
            if error:
                self._session.warned.emit(str(error))
            return
        index, self.time = position
        if self._samples and self.audio and self._samples[index].item is not self.audio.item:
            self._show(self._samples[index], self.time)
            self.sampling.emit(self._samples[index].item)
        self.moved.emit()

    def close(self) -> None:
        self._timer.stop()
        self._player.close()


def _with_voice_alone(piece: Piece) -> Piece:
    from vocalorg.audio.filtering import Filter
    from vocalorg.methods.voiceprint.voice_alone import voice_alone

    return replace(piece, through=Filter(voice_alone, piece.speed))


def _hearing(audio: LoadedAudio) -> object:
    return audio.channel, audio.recording and audio.recording.transfer.speed


def _drawn_from(recording: Recording) -> object:
    return (
        recording.id,
        recording.status is Status.PENDING,
        recording.transfer,
        corrections(recording.decisions),
    )


def _same(one: Selectable, other: Selectable | None) -> bool:
    if isinstance(one, Part) and isinstance(other, Part):
        return one.id == other.id
    if isinstance(one, Location | Recording) and isinstance(other, Location | Recording):
        return type(one) is type(other) and one.id == other.id
    return one is other
