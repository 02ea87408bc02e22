"""Finding which programmes a file holds, and analysing each: the mix of its channels, one, or both."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import soxr

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.channel_survey import Content, Survey, Surveyor
from vocalorg.audio.decoding import AudioFile
from vocalorg.audio.fingerprint import Fingerprinter, interleaved
from vocalorg.audio.identity import Identity
from vocalorg.audio.peaks import PeakMeter
from vocalorg.audio.transfer import ALL, LEFT, RIGHT, Channels, Transfer
from vocalorg.errors import ReadError
from vocalorg.library.analysis.cached_analysis import CachedAnalysis
from vocalorg.methods.protocol import Encoder
from vocalorg.timeline import Segment, SegmentKind, overwrite, total_length

LEAST_VOICE, LEAST_VOICE_SHARE = 5.0, 0.15
"""A channel has a voice if it is heard for this many seconds, and this share of the channel's own sound.
Less may be an instrument that was taken for one. Chosen on the first half of `benchmarks/channels.py`."""


def analyse_programmes(
    path: str, encoder: Encoder, transfer: Transfer, checkpoint: Callable[[float], None] | None
) -> tuple[Identity, CachedAnalysis]:
    """Analyse a file. It is read once, unless its channels may be separate or are to be heard apart."""
    passes = _Passes(path, encoder, transfer.speed, checkpoint)
    first = transfer.channels.numbers[0] if transfer.channels else ALL
    surveyor = None if transfer.channels is Channels.MIX else Surveyor()
    heard = passes.hear(first, surveyor)
    survey = surveyor.result() if surveyor else None

    @cache
    def alone(channel: int) -> CachedAnalysis:
        analysis = heard if channel == first else passes.hear(channel)
        return _without_leaks(analysis, survey, channel) if survey and channel else analysis

    if passes.identity.details.channels == 1:
        return passes.identity, heard  # a choice of channels that was made on a copy which has two
    channels = transfer.channels or (_found(survey, alone) if survey else Channels.MIX)
    if channels is Channels.APART:
        left, right = alone(LEFT), replace(alone(RIGHT), channels=channels, programme=RIGHT)
        fingerprint = interleaved(left.fingerprint, right.fingerprint)
        return passes.identity, replace(
            left, channels=channels, programme=LEFT, fingerprint=fingerprint, second=right
        )
    # Beside timecode or hum, the one channel is the whole recording, and what was said of that holds for it.
    programme = first if transfer.channels else ALL
    return passes.identity, replace(alone(channels.numbers[0]), channels=channels, programme=programme)


def _found(survey: Survey, alone: Callable[[int], CachedAnalysis]) -> Channels:
    """Choose how to hear two channels. `alone` analyses one of them, which is costly."""

    def has_voice(channel: int) -> bool:
        own = survey.spans(channel, Content.OWN)
        voiced = [segment for segment in alone(channel).segments if segment.kind is not SegmentKind.NON_VOCAL]
        seconds = sum(survey.seconds_of(channel, Content.OWN, segment) for segment in voiced)
        return seconds >= max(LEAST_VOICE, LEAST_VOICE_SHARE * total_length(own))

    # A song with the voice on one side and the band on the other may seem unrelated, but has one voice.
    if survey.is_unrelated and has_voice(LEFT) and has_voice(RIGHT):
        return Channels.APART
    steady = survey.steady_channel
    if steady and not (survey.spans(steady, Content.OWN) and has_voice(steady)):
        return Channels.RIGHT if steady == LEFT else Channels.LEFT
    return Channels.MIX


def _without_leaks(analysis: CachedAnalysis, survey: Survey, channel: int) -> CachedAnalysis:
    """Keep the other track's singer, who is faintly heard where this one is blank, from making a part."""
    if not survey.is_unrelated:
        return analysis  # it may be the quieter side of one recording
    leaks = [Segment(s.start, s.end, SegmentKind.NON_VOCAL) for s in survey.spans(channel, Content.LEAK)]
    return replace(analysis, segments=overwrite(analysis.segments, *leaks)) if leaks else analysis


class _Passes:
    """Reads one file from start to end, as often as it is asked to."""

    identity: Identity
    """It is set by the first pass."""

    def __init__(
        self, path: str, encoder: Encoder, speed: float, checkpoint: Callable[[float], None] | None
    ) -> None:
        self._path, self._encoder, self._speed, self._checkpoint = path, encoder, speed, checkpoint
        self._is_first = True

    def hear(self, channel: int, surveyor: Surveyor | None = None) -> CachedAnalysis:
        """Analyse one channel or the mix. The encoder hears the right speed, and all else keeps file time."""
        speed, meter, fingerprinter = self._speed, PeakMeter(), Fingerprinter()
        to_file_time = soxr.ResampleStream(SAMPLE_RATE / speed, SAMPLE_RATE, 1) if speed != 1 else None
        with AudioFile(self._path) as audio:

            def blocks() -> Iterator[FloatArray]:
                for block in audio.blocks(
                    channel=channel, speed=speed, watch=surveyor.feed if surveyor else None
                ):
                    if self._checkpoint:
                        self._checkpoint(audio.progress if self._is_first else 1.0)
                    drawn = to_file_time.resample_chunk(block) if to_file_time else block
                    meter.feed(drawn)
                    fingerprinter.feed(drawn)
                    yield block

            encoded = self._encoder.analyse(blocks())
        if not self._is_first and audio.identity.stamp != self.identity.stamp:
            raise ReadError("it changed while it was being read; try again when nothing is writing to it")
        self.identity, self._is_first = audio.identity, False
        segments = encoded.segments if speed == 1 else _in_file_time(encoded.segments, speed, audio.duration)
        return CachedAnalysis(segments, encoded.evidence, meter.result(), fingerprinter.result(), speed=speed)


def _in_file_time(segments: tuple[Segment, ...], speed: float, duration: float) -> tuple[Segment, ...]:
    starts = [start for segment in segments if (start := round(segment.start * speed, 3)) < duration]
    ends = [*starts[1:], duration]
    return tuple(Segment(start, end, segment.kind) for start, end, segment in zip(starts, ends, segments))
