"""The import pipeline: it turns a reader's claims into a preview, and a preview into one action."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from vocalorg.errors import VocalorgError
from vocalorg.library.decisions.edit import Edit
from vocalorg.library.decisions.merging import Side
from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.importing.claims import (
    Claim,
    Import,
    Row,
    SingerRef,
    Source,
    Verdict,
    in_order,
)
from vocalorg.library.exchange.importing.comparing import Comparison, SingerKey, Step
from vocalorg.library.exchange.importing.match_singers import match_singers
from vocalorg.library.exchange.importing.merging import apply_merge, preview_merge
from vocalorg.library.exchange.importing.row_wording import describe
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import Control, watched
from vocalorg.library.model.records import Decision, Kind, Recording, Singer
from vocalorg.library.model.snapshot import Snapshot


def preview_of(library: LibraryAccess, source: Source, control: Control) -> Import:
    """Compare what a reader found with the library, and say what `apply` would do."""
    if source.ledger:
        return preview_merge(library, source, source.ledger, control)
    return _Plan(library.snapshot(), source, frozenset(), control).outcome(applied=False)


def apply(
    library: LibraryAccess,
    previewed: Import,
    *,
    replace: bool = False,
    choices: Mapping[str, Side | str] | None = None,
    control: Control | None = None,
) -> Import:
    """Carry out a preview, as one transaction and one undo step.

    Conflicts are left as the library has them. With `replace`, those that the preview showed go to the
    file instead; one that has arisen since is still left alone.

    For a dump, `choices` settles conflicts one by one: it maps a row's `key` to "library" or "file". What was
    forgotten here comes back only by such a choice.
    """
    control, source = control or Control(), previewed.source
    settled = {key: Side(side) for key, side in (choices or {}).items()}
    if unknown := settled.keys() - {row.key for row in previewed.rows if row.key}:
        raise VocalorgError(
            f"There is no conflict “{min(unknown)}”, and nothing was imported. "
            "It may have been settled or have changed: preview the file again."
        )
    if source.ledger:
        replaced = {str(key): Side.FILE for key in previewed.contested if replace}
        return apply_merge(library, source, source.ledger, replaced | settled, control)
    with library.history.edit() as edit:
        plan = _Plan(edit.snapshot, source, previewed.contested if replace else frozenset(), control)
        plan.carry_out(edit, control)
        edit.label = source.title
    return plan.outcome(applied=True)


class _Plan:
    """The verdict on each claim of a file, and the changes that follow.

    `replaceable` holds the library's decisions and singers that the file is allowed to overrule.
    """

    def __init__(
        self, snapshot: Snapshot, source: Source, replaceable: frozenset[object], control: Control
    ) -> None:
        self._snapshot, self._source, self._replaceable = snapshot, source, replaceable
        self._rows = list(source.left_out)
        self._contested: set[object] = set()
        self._new_singers: dict[SingerRef, None] = {}
        self._amended: list[tuple[Singer, str]] = []
        self._work: list[tuple[Comparison, list[Step]]] = []
        references = [*source.singers, *(claim.singer for claim in source.claims if claim.singer)]
        self._singers = match_singers(snapshot, references)
        for reference in source.singers:
            self._plan_singer(reference)
        by_recording = defaultdict(list)
        for claim in source.claims:
            by_recording[claim.content_hash].append(claim)
        for content_hash, claims in watched(by_recording.items(), control, "Comparing with the library"):
            self._plan_recording(content_hash, claims)

    def outcome(self, *, applied: bool) -> Import:
        singers = tuple(sorted(reference.name for reference in self._new_singers if reference.name))
        has_news = any(row.verdict is Verdict.NEW for row in self._rows)
        return Import(
            in_order(self._rows), singers, applied, has_news, self._source, frozenset(self._contested)
        )

    def _verdict(self, rivals: Sequence[object], *, news: bool) -> Verdict:
        if not rivals:
            return Verdict.NEW if news else Verdict.UNCHANGED
        if self._replaceable.issuperset(rivals):
            return Verdict.REPLACED
        self._contested.update(rivals)
        return Verdict.CONFLICT

    def _plan_recording(self, content_hash: str, claims: Sequence[Claim]) -> None:
        recording = self._snapshot.recordings_by_hash.get(content_hash)
        if recording is None:
            gone = "That recording is no longer in the library."
            self._rows += [Row(claim.line, Verdict.UNMATCHED, claim.file, "", gone) for claim in claims]
            return
        steps, key = [], recording.id
        comparison = Comparison(recording)
        for step in comparison.steps(list(self._with_singers(claims, key))):
            claim, verdict = step.claim, self._verdict(step.rivals, news=step.decide or step.pin)
            theirs = [
                f"{self._describe(recording, d, d.singer)} ({d.who}, {d.when[:10]})" for d in step.rivals
            ]
            detail = f"The library {'had' if verdict is Verdict.REPLACED else 'has'} {'; '.join(theirs)}."
            if not theirs:
                detail = "" if recording.paths else "It will show once the audio is added."
            file, says = readable(recording.path) or claim.file, self._describe(recording, claim, step.singer)
            self._rows.append(Row(claim.line, verdict, file, says, detail, key))
            if verdict in (Verdict.NEW, Verdict.REPLACED):
                steps.append(step)
                if isinstance(step.singer, SingerRef):
                    self._new_singers[step.singer] = None
        if steps:
            self._work.append((comparison, steps))

    def _with_singers(
        self, claims: Sequence[Claim], recording: int | None
    ) -> Iterator[tuple[Claim, SingerKey]]:
        for claim in claims:
            match = self._singers[claim.singer] if claim.singer else None
            if isinstance(match, str):
                name = claim.singer and claim.singer.name
                self._rows.append(
                    Row(claim.line, Verdict.AMBIGUOUS, claim.file, name or "", match, recording)
                )
            else:
                yield claim, match.id if isinstance(match, Singer) else match

    def _plan_singer(self, reference: SingerRef) -> None:
        """Compare the authority link that a file gives a singer with the library's."""
        match, says = self._singers[reference], f"the singer {reference.name}"
        if isinstance(match, SingerRef):
            if match not in self._new_singers:
                self._new_singers[match] = None
                self._rows.append(Row(0, Verdict.NEW, "", says))
        elif isinstance(match, Singer) and reference.authority not in (match.authority, *match.notes.split()):
            detail = f"The library has the authority “{match.authority}”." if match.authority else ""
            verdict = self._verdict([match] if match.authority else [], news=True)
            self._rows.append(Row(0, verdict, "", says, detail))
            if verdict is not Verdict.CONFLICT:
                self._amended.append((match, reference.authority))

    def _describe(self, recording: Recording, said: Claim | Decision, singer: SingerKey) -> str:
        if isinstance(singer, int):
            return describe(said, self._snapshot.singers[singer].label, recording.duration)
        return describe(said, singer.name if singer else None, recording.duration)

    def carry_out(self, edit: Edit, control: Control) -> None:
        made = {}
        for new in self._new_singers:
            singer = edit.new_singer(new.name, uid=new.uid or None)
            edit.change_singer(singer, authority=new.authority)
            made[new] = singer.id
        for singer, authority in self._amended:
            edit.change_singer(singer, authority=authority)
        for comparison, steps in watched(self._work, control, "Importing"):
            key = comparison.recording.id
            winners = defaultdict(list)
            for step in steps:
                for rival in step.rivals:
                    winners[rival].append(step.claim)
            for rival, claims in winners.items():
                edit.withdraw(rival)
                for rest in comparison.remainder(rival, claims):
                    edit.repeat(rival, rest)
            pinned = {step.claim.passage_in(key) for step in steps if step.pin}
            placed = {s.claim.passage_in(key) for s in steps if s.claim.kind is Kind.PART}
            for passage in pinned - placed:
                edit.decide(passage, Kind.PART)
            for step in steps:
                claim = step.claim
                singer_id = made[step.singer] if isinstance(step.singer, SingerRef) else step.singer
                if step.decide:
                    passage = claim.passage_in(key)
                    edit.decide(passage, claim.kind, claim.value, singer_id, who=claim.who, when=claim.when)
