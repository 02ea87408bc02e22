"""One voice that was asked about, and its answer."""

from collections.abc import Collection
from dataclasses import dataclass, field

from vocalorg.gui import words
from vocalorg.gui.loaded_audio import LoadedAudio, load_audio
from vocalorg.library import Library, Part, Probe, Snapshot
from vocalorg.library.model.records import PartId
from vocalorg.library.recognition.search import Identity, Match

MATCHES = 50


@dataclass(eq=False)
class Query:
    probe: Probe
    part: Part | None
    """None if nobody sings in it."""
    title: str
    marks: dict[PartId, tuple[Match, bool]] = field(default_factory=dict)
    """The results that a person called right or wrong."""

    def marked(self, right: bool) -> list[Match]:
        return [match for match, verdict in self.marks.values() if verdict == right]


@dataclass(frozen=True)
class QueryResult:
    audio: LoadedAudio | None
    identity: Identity
    matches: list[Match]
    snapshot: Snapshot
    """The library as it was when the search began."""


def queries_of(probe: Probe) -> list[Query]:
    """One for each voice, since a tape side may hold several."""
    title, voices = words.title(probe.recording, probe.path), probe.voices
    if not voices:
        return [Query(probe, None, title)]
    several = len(voices) > 1
    whole = not several and (not probe.recording or probe.recording.parts == probe.parts)
    return [
        Query(
            probe,
            part,
            title if whole else f"Voice {n} of {len(voices)}, " * several + f"{words.span(part)} in {title}",
        )
        for n, part in enumerate(voices, 1)
    ]


def run_query(
    library: Library, query: Query, right: Collection[Match], wrong: Collection[Match]
) -> QueryResult:
    """On a worker. Results marked wrong stay at the end, where the mark can be taken off again."""
    probe, part, snapshot = query.probe, query.part, library.snapshot()
    audio = None if probe.problem else load_audio(library, probe)
    if part is None:
        return QueryResult(audio, Identity(None, ()), [], snapshot)
    matches = library.search.query(
        part,
        top=MATCHES,
        twin=probe.twin,
        right=[match.part.id for match in right],
        wrong=[match.part.id for match in wrong],
    )
    refused = {match.recording.id for match in wrong}
    kept = [match for match in matches if match.recording.id not in refused]
    return QueryResult(audio, library.search.identify(part, top=3), [*kept, *wrong], snapshot)
