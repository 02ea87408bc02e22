"""Exporting M3U8 playlists: one of a selection, or one for each singer or cluster."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from vocalorg.audio.transfer import LEFT, RIGHT, SIDE_NAMES
from vocalorg.library.exchange.exporting.output_folder import OutputFolder, safe_name
from vocalorg.library.exchange.exporting.scope import Credit, Exported, ExportRequest
from vocalorg.library.model.log import note_of, title_of
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import watched
from vocalorg.library.model.records import Kind, Passage, Recording

VLC_STEREO_MODES = {LEFT: 3, RIGHT: 4}
"""The values of VLC's option `stereo-mode` that play one channel on both speakers."""


def write_playlist(request: ExportRequest) -> Exported:
    credits = [credit for credit in request.credits if not credit.rejected]
    with request.target.writing() as draft:
        return Exported(request.target.path, _write(credits, draft), "track")


def write_singer_playlists(request: ExportRequest) -> Exported:
    return _write_each(request, request.by_heading)


def write_cluster_playlists(request: ExportRequest) -> Exported:
    """Write a playlist for each cluster, with its most typical members first.

    A playlist gets its cluster's number and not a singer's name, since some members may be unconfirmed.
    """
    credits, lists = defaultdict(list), {}
    for credit in request.credits:
        if not credit.rejected:
            credits[_plain(credit.passage)].append(credit)
    for cluster in request.grouping.clusters:
        if members := [c for part in cluster.members for c in credits[_plain(part)]]:
            lists[f"Cluster {cluster.number}"] = members
    return _write_each(request, lists)


def _plain(passage: Passage) -> Passage:
    """Return a passage that equals any other with the same times, even if one is a part or a decision."""
    return passage.between(passage.start, passage.end)


def _write_each(request: ExportRequest, lists: Mapping[str, Sequence[Credit]]) -> Exported:
    folder = OutputFolder(request)
    for name in watched(sorted(lists), request.control, "Writing playlists"):
        folder.add(safe_name(name), ".m3u8", partial(_write, lists[name]))
    return folder.result("playlist")


def _write(credits: Sequence[Credit], path: Path) -> int:
    tracks = defaultdict(list)
    for credit in credits:
        span = credit.passage if _is_tape(credit.recording) else credit.recording.whole
        tracks[credit.passage.between(span.start, span.end)].append(credit)
    # A part with no name is left out if its whole recording is played anyway.
    for passage, same in list(tracks.items()):
        whole = passage.between(0.0, same[0].recording.duration)
        if whole in tracks and whole != passage and not any(credit.heading for credit in same):
            del tracks[passage]
    lines = [line for passage, same in tracks.items() for line in _track(same, passage)]
    path.write_text("".join(f"{line}\n" for line in ["#EXTM3U", *lines]), encoding="utf-8")
    return len(tracks)


def _is_tape(recording: Recording) -> bool:
    """Whether a recording is played item by item, and not whole as a song is."""
    return len(recording.parts) > 1 or any(decision.kind is Kind.PART for decision in recording.decisions)


def _track(credits: Sequence[Credit], passage: Passage) -> Iterator[str]:
    recording, start, end = credits[0].recording, passage.start, passage.end
    singers = " & ".join(dict.fromkeys(credit.heading for credit in credits if credit.heading))
    # A name for a whole tape is not about any one of its items.
    is_item = passage.length < recording.duration or len(recording.parts) <= 1
    logged, note = (title_of(recording, passage), note_of(recording, passage)) if is_item else ("", "")
    title = " ".join((logged or recording.tags.title or readable(Path(recording.path).stem)).split())
    if note:
        yield f"# Note: {' '.join(note.split())}"
    if channel := recording.channel_of(passage.programme):
        title = f"{title} ({SIDE_NAMES[channel]} channel)"
    yield f"#EXTINF:{round(end - start)},{' - '.join(filter(None, [singers, title]))}"
    if (start, end) != (0.0, recording.duration):
        yield f"#EXTVLCOPT:start-time={start:.2f}"
        yield f"#EXTVLCOPT:stop-time={end:.2f}"
    if channel:
        yield f"#EXTVLCOPT:stereo-mode={VLC_STEREO_MODES[channel]}"
    if recording.transfer.speed != 1:
        yield f"#EXTVLCOPT:rate={recording.transfer.speed}"
        yield "#EXTVLCOPT:no-audio-time-stretch"
    # A line cannot hold a line break or bytes that are not UTF-8, and players take "#" for a fragment.
    plain = recording.path.isprintable() and "#" not in recording.path and not recording.path.endswith(" ")
    yield recording.path if plain else Path(recording.path).as_uri()
