"""From what a file says to a preview, and from a preview to one action."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from vocalorg.audio.tags import Tags
from vocalorg.library.decisions.history import Edit
from vocalorg.library.exchange.claims import Claim, Import, Row, SingerRef, Source, Verdict
from vocalorg.library.exchange.comparing import SingerKey, Step, compare, remainder
from vocalorg.library.exchange.match_singers import match_singers
from vocalorg.library.exchange.text import same_span
from vocalorg.library.library import Library
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import Control, watched
from vocalorg.library.model.records import Decision, Kind, Passage, Recording, Singer, Status
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.timeline import clock

UNNAMED = "a voice with no name"
_ORDER = {verdict: place for place, verdict in enumerate(Verdict)}


def preview_of(library: Library, source: Source, control: Control) -> Import:
    return _Plan(library.snapshot(), source, frozenset(), control).outcome(applied=False)


def apply(library: Library, seen: Import, *, replace: bool = False, control: Control | None = None) -> Import:
    """Carry out a preview, as one transaction and one undo step.

    Conflicts are left as the library has them. With `replace`, those that the preview showed go to the
    file instead; one that has arisen since is still left alone.
    """
    control = control or Control()
    with library.history.edit() as edit:
        plan = _Plan(edit.snapshot, seen.source, seen.contested if replace else frozenset(), control)
        plan.carry_out(edit, control)
        edit.label = seen.source.title
    return plan.outcome(applied=True)


class _Plan:
    def __init__(
        self, snapshot: Snapshot, source: Source, yielding: frozenset[object], control: Control
    ) -> None:
        self._snapshot, self._source, self._yielding = snapshot, source, yielding
        self._rows = list(source.left_out)
        self._contested: set[object] = set()
        self._newcomers: dict[SingerRef, None] = {}
        self._amended: list[tuple[Singer, dict[str, str | None]]] = []
        self._work: list[tuple[Recording, list[Step]]] = []
        references = [*source.singers, *(claim.singer for claim in source.claims if claim.singer)]
        self._roles = match_singers(snapshot, references)
        for reference in source.singers:
            self._plan_singer(reference)
        by_recording = defaultdict(list)
        for claim in source.claims:
            by_recording[claim.content_hash].append(claim)
        for content_hash, claims in watched(by_recording.items(), control, "Comparing with the library"):
            self._plan_recording(content_hash, claims)

    def outcome(self, *, applied: bool) -> Import:
        rows = sorted(self._rows, key=lambda row: (_ORDER[row.verdict], row.line))
        singers = sorted(reference.name for reference in self._newcomers if reference.name)
        return Import(tuple(rows), tuple(singers), applied, self._source, frozenset(self._contested))

    def _verdict(self, rivals: Sequence[object], *, news: bool) -> Verdict:
        if not rivals:
            return Verdict.NEW if news else Verdict.UNCHANGED
        if self._yielding.issuperset(rivals):
            return Verdict.REPLACED
        self._contested.update(rivals)
        return Verdict.CONFLICT

    def _plan_recording(self, content_hash: str, claims: Sequence[Claim]) -> None:
        recording = self._snapshot.recordings_by_hash.get(content_hash)
        if recording is None and content_hash not in self._source.durations:
            gone = "That recording is no longer in the library."
            self._rows += [Row(claim.line, Verdict.UNMATCHED, claim.file, "", gone) for claim in claims]
            return
        recording = recording or _awaited(content_hash, self._source.durations[content_hash])
        steps, key = [], recording.id or None
        for step in compare(recording, list(self._with_singers(claims, key)), verbatim=self._source.verbatim):
            claim, verdict = step.claim, self._verdict(step.rivals, news=step.decide or step.pin)
            theirs = [f"{self._worded(recording, d, d.singer)} ({d.who}, {d.when[:10]})" for d in step.rivals]
            detail = f"The library {'had' if verdict is Verdict.REPLACED else 'has'} {'; '.join(theirs)}."
            if not theirs:
                detail = "" if recording.paths else "It will show once the audio is added."
            file, says = readable(recording.path) or claim.file, self._worded(recording, claim, step.singer)
            self._rows.append(Row(claim.line, verdict, file, says, detail, key))
            if verdict in (Verdict.NEW, Verdict.REPLACED):
                steps.append(step)
                if isinstance(step.singer, SingerRef):
                    self._newcomers[step.singer] = None
        if steps:
            self._work.append((recording, steps))

    def _with_singers(
        self, claims: Sequence[Claim], recording: int | None
    ) -> Iterator[tuple[Claim, SingerKey]]:
        for claim in claims:
            role = self._roles[claim.singer] if claim.singer else None
            if isinstance(role, str):
                name = claim.singer and claim.singer.name
                self._rows.append(Row(claim.line, Verdict.AMBIGUOUS, claim.file, name or "", role, recording))
            else:
                yield claim, role.id if isinstance(role, Singer) else role

    def _plan_singer(self, reference: SingerRef) -> None:
        """A dump's own record of a singer: their name and notes."""
        role, says = self._roles[reference], f"the singer {reference.name}" if reference.name else UNNAMED
        if isinstance(role, SingerRef):
            if role not in self._newcomers:
                self._newcomers[role] = None
                self._rows.append(Row(0, Verdict.NEW, "", says))
        elif isinstance(role, Singer):
            fields: dict[str, str | None] = {}
            if reference.name and reference.name != role.name and reference.uid == role.uid:
                fields["name"] = reference.name
            if reference.notes not in role.notes:
                fields["notes"] = reference.notes
            if fields:
                held = [f"the {field} “{getattr(role, field)}”" for field in fields if getattr(role, field)]
                detail = f"The library has {' and '.join(held)}." if held else ""
                verdict = self._verdict([role] if held else [], news=True)
                self._rows.append(Row(0, verdict, "", says, detail))
                if verdict is not Verdict.CONFLICT:
                    self._amended.append((role, fields))

    def _worded(self, recording: Recording, said: Claim | Decision, singer: SingerKey) -> str:
        if said.kind is Kind.SINGER:
            name = singer.name if isinstance(singer, SingerRef) else self._snapshot.singers[singer or 0].label
            what = ("" if said.is_name else "not ") + (name or UNNAMED)
        else:
            words = {Kind.PART: "one part", Kind.NOT_A_COPY: "not a copy", Kind.SEGMENT: said.value}
            what = words.get(said.kind, f"identifier {said.value}")
        return what if same_span(said, recording.whole) else f"{what}, {clock(said.start)}–{clock(said.end)}"

    def carry_out(self, edit: Edit, control: Control) -> None:
        made = {b: edit.new_singer(b.name, notes=b.notes, uid=b.uid or None).id for b in self._newcomers}
        for singer, fields in self._amended:
            edit.change_singer(singer, **fields)
        for recording, steps in watched(self._work, control, "Importing"):
            key = recording.id or _enter(edit, recording)
            winners = defaultdict(list)
            for step in steps:
                for rival in step.rivals:
                    winners[rival].append(step.claim)
            for rival, claims in winners.items():
                edit.withdraw(rival)
                for rest in remainder(recording, rival, claims):
                    edit.repeat(rival, rest)
            for passage in {Passage(step.claim.start, step.claim.end, key) for step in steps if step.pin}:
                edit.decide(passage, Kind.PART)
            for step in steps:
                claim, who = (
                    step.claim,
                    made[step.singer] if isinstance(step.singer, SingerRef) else step.singer,
                )
                if step.decide:
                    passage = Passage(claim.start, claim.end, key)
                    edit.decide(passage, claim.kind, claim.value, who, who=claim.who, when=claim.when)


def _awaited(content_hash: str, duration: float) -> Recording:
    """A recording that a dump knows and the library has yet to meet."""
    return Recording(0, content_hash, duration, Tags(), "", (), Status.PENDING, 0.0, (), (), (), None)


def _enter(edit: Edit, recording: Recording) -> int:
    """It has no file, so it stays hidden until a scan finds its audio."""
    query = "INSERT INTO recordings (content_hash, duration) VALUES (?, ?)"
    return edit.db.execute(query, (recording.content_hash, recording.duration)).lastrowid or 0
