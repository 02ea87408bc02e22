"""Exporting M3U8 playlists: one of a selection, or one for each singer or cluster."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from vocalorg.library.exchange.output_folder import OutputFolder, safe_name
from vocalorg.library.exchange.scope import Credit, Exported, ExportRequest
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import watched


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
            credits[credit.recording.id, credit.passage.start, credit.passage.end].append(credit)
    for cluster in request.grouping.clusters:
        if members := [c for part in cluster.members for c in credits[part.recording, part.start, part.end]]:
            lists[f"Cluster {cluster.number}"] = members
    return _write_each(request, lists)


def _write_each(request: ExportRequest, lists: Mapping[str, Sequence[Credit]]) -> Exported:
    folder = OutputFolder(request)
    for name in watched(sorted(lists), request.control, "Writing playlists"):
        folder.add(safe_name(name), ".m3u8", partial(_write, lists[name]))
    return folder.result("playlist")


def _write(credits: Sequence[Credit], path: Path) -> int:
    tracks = defaultdict(list)
    for credit in credits:
        # A song plays whole; of a tape with several parts, only the part.
        span = credit.passage if len(credit.recording.parts) > 1 else credit.recording.whole
        tracks[credit.recording.id, span.start, span.end].append(credit)
    # A part with no name is left out if its whole recording is played anyway.
    for (key, start, end), same in list(tracks.items()):
        whole = key, 0.0, same[0].recording.duration
        if whole in tracks and whole != (key, start, end) and not any(credit.heading for credit in same):
            del tracks[key, start, end]
    lines = [line for (_, start, end), same in tracks.items() for line in _track(same, start, end)]
    path.write_text("".join(f"{line}\n" for line in ["#EXTM3U", *lines]), encoding="utf-8")
    return len(tracks)


def _track(credits: Sequence[Credit], start: float, end: float) -> Iterator[str]:
    recording = credits[0].recording
    singers = " & ".join(dict.fromkeys(credit.heading for credit in credits if credit.heading))
    title = " ".join((recording.tags.title or readable(Path(recording.path).stem)).split())
    yield f"#EXTINF:{round(end - start)},{' - '.join(filter(None, [singers, title]))}"
    if (start, end) != (0.0, recording.duration):
        yield f"#EXTVLCOPT:start-time={start:.2f}"
        yield f"#EXTVLCOPT:stop-time={end:.2f}"
    # A line cannot hold a line break or bytes that are not UTF-8, and players take "#" for a fragment.
    plain = recording.path.isprintable() and "#" not in recording.path and not recording.path.endswith(" ")
    yield recording.path if plain else Path(recording.path).as_uri()
