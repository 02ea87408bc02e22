"""Parts as audio files of their own."""

from functools import partial
from pathlib import Path

from vocalorg.audio import excerpts
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.scope import Exported, Job
from vocalorg.library.exchange.targets import Destination, new_file, require_unchanged, safe_name, safe_stem
from vocalorg.library.exchange.watching import watched
from vocalorg.library.records import Passage
from vocalorg.timeline import clock


def write_excerpt(job: Job) -> Exported:
    passages = _passages(job)
    if len(passages) != 1:
        raise VocalorgError("An excerpt is of one passage. Choose one, or export a folder of excerpts.")
    with new_file(job.library, job.target) as draft:
        _write(job, passages[0], draft)
    return Exported(job.target, 1, "excerpt")


def write_excerpts(job: Job) -> Exported:
    folder = Destination(job.library, job.target)
    for passage in watched(_passages(job), job.control, "Writing excerpts"):
        stem, times = (
            safe_stem(job.snapshot.recordings[passage.recording]),
            map(clock, (passage.start, passage.end)),
        )
        folder.add(
            f"{stem} {safe_name('-'.join(times).replace(':', '.'))}", ".wav", partial(_write, job, passage)
        )
    return folder.result("excerpt")


def _passages(job: Job) -> list[Passage]:
    """The very passages chosen; or else the parts, of one singer or of all."""
    chosen = job.scope.passages
    if chosen is None or job.scope.singer:
        chosen = [credit.passage for credit in job.credits if not credit.rejected]
    known = job.snapshot.recordings
    return list(dict.fromkeys(Passage(p.start, p.end, p.recording) for p in chosen if p.recording in known))


def _write(job: Job, passage: Passage, path: Path) -> None:
    recording = job.snapshot.recordings[passage.recording]
    require_unchanged(job.library, recording)
    excerpts.write_excerpt(recording.path, passage.start, passage.end, path)
