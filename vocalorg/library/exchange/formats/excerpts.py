"""Exporting passages as audio files of their own."""

from functools import partial
from pathlib import Path

from vocalorg.audio import excerpts
from vocalorg.audio.filtering import Filter
from vocalorg.audio.transfer import SIDE_NAMES
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.exporting.output_folder import OutputFolder, safe_stem
from vocalorg.library.exchange.exporting.scope import Exported, ExportRequest
from vocalorg.library.model.progress import watched
from vocalorg.library.model.records import Passage
from vocalorg.timeline import clock


def write_excerpt(request: ExportRequest) -> Exported:
    passages = _passages(request)
    if len(passages) != 1:
        raise VocalorgError("An excerpt is of one passage. Choose one, or export a folder of excerpts.")
    with request.target.writing() as draft:
        _write(request, passages[0], draft)
    return Exported(request.target.path, 1, "excerpt")


def write_excerpts(request: ExportRequest) -> Exported:
    folder = OutputFolder(request)
    for passage in watched(_passages(request), request.control, "Writing excerpts"):
        stem = safe_stem(request.snapshot.recordings[passage.recording])
        times = f"{clock(passage.start)}-{clock(passage.end)}".replace(":", ".")
        name = f"{stem} {times} {SIDE_NAMES.get(passage.programme, '')}".rstrip()
        if request.scope.voice_alone:
            name += " voice alone"
        folder.add(name, ".wav", partial(_write, request, passage))
    return folder.result("excerpt")


def _passages(request: ExportRequest) -> list[Passage]:
    """Return exactly the passages that were chosen, or else the parts of one singer or of all."""
    chosen = request.scope.passages
    if chosen is None or request.scope.singer:
        chosen = [credit.passage for credit in request.credits if not credit.rejected]
    known = request.snapshot.recordings
    return list(dict.fromkeys(p.between(p.start, p.end) for p in chosen if p.recording in known))


def _write(request: ExportRequest, passage: Passage, path: Path) -> None:
    recording = request.snapshot.recordings[passage.recording]
    request.require_unchanged(recording)
    channel = recording.channel_of(passage.programme)
    through = None
    if request.scope.voice_alone:
        from vocalorg.methods.voiceprint.voice_alone import voice_alone

        through = Filter(voice_alone, recording.transfer.speed)
    excerpts.write_excerpt(recording.path, passage.start, passage.end, path, only=channel, through=through)
