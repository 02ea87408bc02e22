"""Setting aside the rows of one sheet that contradict each other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from vocalorg.library.analysis.attribution import mostly_inside
from vocalorg.library.exchange.importing.claims import Claim, Row, Verdict
from vocalorg.library.model.names import name_key, person_key
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.model.span_index import SpanIndex


def without_contradictions(snapshot: Snapshot, claims: Sequence[Claim]) -> tuple[list[Claim], list[Row]]:
    """Return the claims that agree with each other, and a row of the preview for each of the rest."""
    set_aside = dict(_on_one_passage(claims)) | dict(_between_copies(snapshot, claims))
    return [claim for claim in claims if claim not in set_aside], list(set_aside.values())


def _on_one_passage(claims: Sequence[Claim]) -> Iterator[tuple[Claim, Row]]:
    """Find a singer who is both named and rejected in one passage, and two identifiers for one recording."""

    def subject(claim: Claim) -> tuple[object, ...]:
        singer = claim.singer and (claim.singer.uid or name_key(claim.singer.name or ""))
        return claim.content_hash, claim.kind, claim.start, claim.end, claim.programme, singer

    lines: dict[tuple[object, ...], dict[object, int]] = defaultdict(dict)
    subjects = [subject(claim) for claim in claims]
    for claim, key in zip(claims, subjects):
        lines[key].setdefault(claim.is_name if claim.singer else claim.value, claim.line)
    for claim, key in zip(claims, subjects):
        if len(lines[key]) > 1:
            first, second, *_ = lines[key].values()
            yield claim, _row(claim, Verdict.AMBIGUOUS, f"Lines {first} and {second} contradict each other.")


def _between_copies(snapshot: Snapshot, claims: Sequence[Claim]) -> Iterator[tuple[Claim, Row]]:
    """Find passages that get different singers on two copies, which share their names.

    In our own sheet, a name that was typed over wins against the untouched row of another copy.
    """
    names: dict[int, list[Claim]] = defaultdict(list)
    for claim in claims:
        recording = snapshot.recordings_by_hash[claim.content_hash].id
        if claim.is_name and recording in snapshot.performances:
            names[recording].append(claim)
    indexes = {recording: SpanIndex(its_names) for recording, its_names in names.items()}

    def rivals_on(copy: int, claim: Claim, recording: int) -> list[Claim]:
        passage = claim.passage_in(recording)
        if (there := snapshot.performances[recording].same_passage(passage, copy)) is None:
            return []
        others = [
            other
            for other in indexes[copy].overlapping(there)
            if mostly_inside(other, there) and mostly_inside(there, other)
        ]
        return [] if _person(snapshot, claim) in (_person(snapshot, other) for other in others) else others

    for recording, its_names in names.items():
        copies = [
            copy for copy in snapshot.performances[recording].spans if copy in names and copy != recording
        ]
        for claim in its_names:
            rivals = [rival for copy in copies for rival in rivals_on(copy, claim, recording)]
            # A claim has a singer's id only if its row is as vocalorg wrote it.
            if not (typed := [rival for rival in rivals if not (rival.singer and rival.singer.uid)]):
                continue
            untouched = bool(claim.singer and claim.singer.uid)
            detail = f"Line {typed[0].line} gives another singer for a copy of this recording."
            yield claim, _row(claim, Verdict.SKIPPED if untouched else Verdict.AMBIGUOUS, detail)


def _person(snapshot: Snapshot, claim: Claim) -> str:
    """Return a key that is the same for every spelling of the singer whom a claim names."""
    name = (claim.singer and claim.singer.name) or ""
    known = snapshot.singers_called(name)
    return known[0].uid if known else person_key(name)


def _row(claim: Claim, verdict: Verdict, detail: str) -> Row:
    says = (claim.singer.name or "") if claim.singer else f"identifier {claim.value}"
    return Row(claim.line, verdict, claim.file, says, detail)
