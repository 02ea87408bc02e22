"""A query about one voice, and its result."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from vocalorg.gui import words
from vocalorg.gui.loaded_audio import LoadedAudio, load_audio
from vocalorg.library import Library, Part, Probe
from vocalorg.library.model.records import PartId
from vocalorg.library.recognition.findings import Findings, Match

MATCHES = 50


@dataclass(eq=False)
class Query:
    """One voice that the person asked about, with the results that they have marked right or wrong."""

    probe: Probe
    part: Part | None
    """The part that holds the voice, or None if nobody sings in the file."""
    title: str
    marks: dict[PartId, tuple[Match, bool]] = field(default_factory=dict)
    """The results that a person called right or wrong."""

    @property
    def sample(self) -> Probe:
        """The probe with only this voice in it, so that playing starts at this voice's clearest singing."""
        return replace(self.probe, parts=(self.part,)) if self.part else self.probe

    def marked(self, right: bool) -> list[Match]:
        return [match for match, verdict in self.marks.values() if verdict == right]


@dataclass(frozen=True)
class QueryResult:
    """What was found for a voice, with its file made ready to draw and to play."""

    audio: LoadedAudio | None
    findings: Findings


def queries_of(probe: Probe) -> list[Query]:
    """Return a query for each voice in a probe, since a tape side may hold several."""
    title, voices = words.title(probe.recording, probe.path), probe.voices
    if not voices:
        return [Query(probe, None, title)]
    several = len(voices) > 1
    whole = not several and (not probe.recording or probe.recording.parts == probe.parts)
    if whole:
        return [Query(probe, voices[0], title)]
    queries = []
    for number, part in enumerate(voices, 1):
        where = f"{words.span(part)} in {title}"
        queries.append(Query(probe, part, f"Voice {number} of {len(voices)}, {where}" if several else where))
    return queries


def run_query(
    library: Library, query: Query, right: Collection[Match], wrong: Collection[Match]
) -> QueryResult:
    """Search the library, on a worker. Results marked wrong stay at the end, where they can be unmarked."""
    audio = None if query.probe.problem else load_audio(library, query.probe)
    found = library.search.findings(
        query.probe,
        query.part,
        top=MATCHES,
        right=[match.part.id for match in right],
        wrong=[match.part.id for match in wrong],
    )
    refused = {match.recording.id for match in wrong}
    kept = [match for match in found.matches if match.recording.id not in refused]
    return QueryResult(audio, replace(found, matches=(*kept, *wrong)))
