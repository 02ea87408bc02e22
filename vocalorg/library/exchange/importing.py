"""The import pipeline: it turns a reader's claims into a preview, and a preview into one action."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from vocalorg.audio.transfer import SIDE_NAMES
from vocalorg.library.decisions.history import Edit
from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.claims import Claim, Import, Row, SingerRef, Source, Verdict
from vocalorg.library.exchange.comparing import Comparison, SingerKey, Step
from vocalorg.library.exchange.match_singers import match_singers
from vocalorg.library.exchange.times import same_span
from vocalorg.library.model.names import other_spellings
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import Control, watched
from vocalorg.library.model.records import Decision, Kind, Recording, Singer
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.storage.performances import Link, save_links
from vocalorg.timeline import clock

UNNAMED = "a voice with no name"
_ITEM_WORDS = {"": "one part", "speech": "an item of speech", "other": "an item without a voice"}
_ORDER = {verdict: place for place, verdict in enumerate(Verdict)}


def preview_of(library: LibraryAccess, source: Source, control: Control) -> Import:
    """Compare what a reader found with the library, and say what `apply` would do."""
    return _Plan(library.snapshot(), source, frozenset(), control).outcome(applied=False)


def apply(
    library: LibraryAccess, previewed: Import, *, replace: bool = False, control: Control | None = None
) -> Import:
    """Carry out a preview, as one transaction and one undo step.

    Conflicts are left as the library has them. With `replace`, those that the preview showed go to the
    file instead; one that has arisen since is still left alone.
    """
    control = control or Control()
    with library.history.edit() as edit:
        plan = _Plan(
            edit.snapshot, previewed.source, previewed.contested if replace else frozenset(), control
        )
        plan.carry_out(edit, control)
        edit.label = previewed.source.title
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
        self._amended: list[tuple[Singer, dict[str, str], tuple[str, ...]]] = []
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
        rows = sorted(self._rows, key=lambda row: (_ORDER[row.verdict], row.line))
        singers = sorted(reference.name for reference in self._new_singers if reference.name)
        return Import(tuple(rows), tuple(singers), applied, self._source, frozenset(self._contested))

    def _verdict(self, rivals: Sequence[object], *, news: bool) -> Verdict:
        if not rivals:
            return Verdict.NEW if news else Verdict.UNCHANGED
        if self._replaceable.issuperset(rivals):
            return Verdict.REPLACED
        self._contested.update(rivals)
        return Verdict.CONFLICT

    def _plan_recording(self, content_hash: str, claims: Sequence[Claim]) -> None:
        recording = self._snapshot.recordings_by_hash.get(content_hash)
        if recording is None and content_hash not in self._source.durations:
            gone = "That recording is no longer in the library."
            self._rows += [Row(claim.line, Verdict.UNMATCHED, claim.file, "", gone) for claim in claims]
            return
        recording = recording or _recording_to_come(content_hash, self._source.durations[content_hash])
        steps, key = [], recording.id or None
        comparison = Comparison(recording)
        for step in comparison.steps(list(self._with_singers(claims, key)), verbatim=self._source.verbatim):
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
        """Compare a dump's record of a singer, with their names, notes and link, with the library's."""
        match, says = self._singers[reference], f"the singer {reference.name}" if reference.name else UNNAMED
        if isinstance(match, SingerRef):
            if match not in self._new_singers:
                self._new_singers[match] = None
                self._rows.append(Row(0, Verdict.NEW, "", says))
        elif isinstance(match, Singer):
            fields: dict[str, str] = {}
            if reference.name and reference.name != match.name and reference.uid == match.uid:
                fields["name"] = reference.name
            if reference.notes not in match.notes:
                fields["notes"] = reference.notes
            if reference.authority and reference.authority not in (match.authority, *match.notes.split()):
                fields["authority"] = reference.authority
            spellings = other_spellings(match.name, [*match.spellings, *reference.spellings])
            if fields or spellings != match.spellings:
                held = [f"the {field} “{getattr(match, field)}”" for field in fields if getattr(match, field)]
                detail = f"The library has {' and '.join(held)}." if held else ""
                verdict = self._verdict([match] if held else [], news=True)
                self._rows.append(Row(0, verdict, "", says, detail))
                if verdict is not Verdict.CONFLICT:
                    self._amended.append((match, fields, spellings))

    def _describe(self, recording: Recording, said: Claim | Decision, singer: SingerKey) -> str:
        if said.kind is Kind.SINGER:
            name = singer.name if isinstance(singer, SingerRef) else self._snapshot.singers[singer or 0].label
            what = ("" if said.is_name else "not ") + (name or UNNAMED)
        else:
            words = {
                Kind.PART: _ITEM_WORDS.get(said.value, "no item"),
                Kind.TITLE: f"title “{said.value}”",
                Kind.NOTE: f"note “{' '.join(said.value.split())}”",
                Kind.NOT_A_COPY: "not a copy",
                Kind.SEGMENT: said.value,
                Kind.CHANNELS: f"channels: {said.value}",
                Kind.SPEED: f"speed: {said.value} times the file's",
            }
            what = words.get(said.kind, f"identifier {said.value}")
        if said.programme:
            what = f"{what}, {SIDE_NAMES[said.programme]} channel"
        return what if same_span(said, recording.whole) else f"{what}, {clock(said.start)}–{clock(said.end)}"

    def carry_out(self, edit: Edit, control: Control) -> None:
        made = {}
        for new in self._new_singers:
            singer = edit.new_singer(new.name, notes=new.notes, uid=new.uid or None)
            edit.respell(singer, singer.name, *new.spellings)
            edit.change_singer(singer, authority=new.authority)
            made[new] = singer.id
        for singer, fields, spellings in self._amended:
            edit.respell(singer, fields.get("name", singer.name), *spellings)
            edit.change_singer(singer, **fields)
        for first, second, delay in self._source.copies:
            one, other = (_enter(edit, copy, self._source.durations[copy]) for copy in (first, second))
            save_links(edit.db, [Link(one, other, delay)])
        for comparison, steps in watched(self._work, control, "Importing"):
            recording = comparison.recording
            key = recording.id or _enter(edit, recording.content_hash, recording.duration)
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


def _recording_to_come(content_hash: str, duration: float) -> Recording:
    """Return a stand-in for a recording that a dump knows and the library does not yet have."""
    return Recording(id=0, content_hash=content_hash, duration=duration)


def _enter(edit: Edit, content_hash: str, duration: float) -> int:
    """Return a recording's id, adding it if need be. One with no file is hidden until a scan finds it."""
    query = "SELECT id FROM recordings WHERE content_hash = ?"
    if row := edit.db.execute(query, (content_hash,)).fetchone():
        return row[0]
    query = "INSERT INTO recordings (content_hash, duration) VALUES (?, ?)"
    return edit.db.execute(query, (content_hash, duration)).lastrowid or 0
