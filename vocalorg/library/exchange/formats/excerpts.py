"""Parts as audio files of their own."""

from functools import partial
from pathlib import Path

from vocalorg.audio import excerpts
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.scope import Exported, ExportRequest
from vocalorg.library.exchange.targets import Destination, new_file, require_unchanged, safe_name, safe_stem
from vocalorg.library.model.progress import watched
from vocalorg.library.model.records import Passage
from vocalorg.timeline import clock


def write_excerpt(request: ExportRequest) -> Exported:
    passages = _passages(request)
    if len(passages) != 1:
        raise VocalorgError("An excerpt is of one passage. Choose one, or export a folder of excerpts.")
    with new_file(request.library, request.target) as draft:
        _write(request, passages[0], draft)
    return Exported(request.target, 1, "excerpt")


def write_excerpts(request: ExportRequest) -> Exported:
    folder = Destination(request.library, request.target)
    for passage in watched(_passages(request), request.control, "Writing excerpts"):
        stem, times = (
            safe_stem(request.snapshot.recordings[passage.recording]),
            map(clock, (passage.start, passage.end)),
        )
        folder.add(
            f"{stem} {safe_name('-'.join(times).replace(':', '.'))}",
            ".wav",
            partial(_write, request, passage),
        )
    return folder.result("excerpt")


def _passages(request: ExportRequest) -> list[Passage]:
    """The very passages chosen; or else the parts, of one singer or of all."""
    chosen = request.scope.passages
    if chosen is None or request.scope.singer:
        chosen = [credit.passage for credit in request.credits if not credit.rejected]
    known = request.snapshot.recordings
    return list(dict.fromkeys(Passage(p.start, p.end, p.recording) for p in chosen if p.recording in known))


def _write(request: ExportRequest, passage: Passage, path: Path) -> None:
    recording = request.snapshot.recordings[passage.recording]
    require_unchanged(request.library, recording)
    excerpts.write_excerpt(recording.path, passage.start, passage.end, path)
