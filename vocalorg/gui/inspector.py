"""All that is known of the chosen recording or part: names, suggestion, tags, copies and history."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget

from vocalorg.audio.details import Details
from vocalorg.engine import Lane
from vocalorg.gui import words
from vocalorg.gui.selection import Selectable, parts_of, path_of, recording_of
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    IconWidget,
    Label,
    LayoutItem,
    button,
    column,
    frame,
    plain_tooltip,
    row,
    tool,
)
from vocalorg.library import Library, Location, Part, Passage, Probe, Recording, Singer, Status
from vocalorg.library.model.paths import readable
from vocalorg.library.model.records import Action, Decision
from vocalorg.timeline import clock
from vocalorg.wording import counted

LISTED = 8
"""The most names, copies or steps that are listed. The waveform shows all the parts of a long tape."""
OFFLINE = "The file was not there at the last scan. Its names are kept."


class Inspector(QScrollArea):
    """The panel that shows the names, suggestions, tags, copies and history of the selected item."""

    def __init__(self, session: Session, ask_name: Callable[[Sequence[Selectable]], object]) -> None:
        super().__init__()
        self._session, self._ask_name = session, ask_name
        self._shown: object = ()
        self.setAccessibleName("Details")
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for signal in (session.selection_changed, session.changed, session.opened):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session, item = self._session, self._session.focus
        snapshot, recording = session.snapshot, recording_of(session.snapshot, item)
        item = snapshot.entries.get(item.id) if isinstance(item, Location) else item
        asked = [
            words.open_suggestion(snapshot, session.grouping, part) for part in parts_of(snapshot, [item])
        ]
        copies = recording and (snapshot.copies.get(recording.id), recording.id in snapshot.performances)
        singers = [*map(snapshot.singers.get, recording.singers)] if recording else []
        shown = item, recording, singers, copies, [(a.singer, a.strength) for a in asked if a]
        if shown == self._shown:
            return
        self._shown = shown
        if recording is None or not recording.decisions:
            session.engine.cancel("inspector")
            self._fill(item, recording, [])
        else:
            session.run(
                Lane.LISTS,
                lambda library, _: library.history.actions(recording=recording.id, limit=LISTED),
                lambda steps: self._fill(item, recording, steps),
                key="inspector",
                deferred=True,
            )

    def _fill(self, item: Selectable | None, recording: Recording | None, steps: Sequence[Action]) -> None:
        path = path_of(self._session.snapshot, item)
        items: list[LayoutItem] = [Label("Choose a recording to see its details.", "muted", wrap=True)]
        if item and path:
            items = [*self._head(item, recording, path)]
        if item and recording:
            items += _section("Singer", self._singers(item, recording))
            items += _section("Copies of this performance", self._copies(recording, path))
            items += _section("From the file's tags", _tags(recording))
        if path:
            folder = ElidedLabel(words.folder_name(self._session.snapshot, path), "muted", middle=True)
            folder.setToolTip(plain_tooltip(readable(path)))
            items += _section("File", [ElidedLabel(words.file_name(path), middle=True), folder])
            location = self._session.snapshot.locations_by_path.get(path)
            if location and (details := location.details):
                items.append(Label(_format(details), "muted", wrap=True))
                items += _section("Broadcast Wave header", _broadcast_header(details))
        items += _section("History", (line for step in steps for line in _step(step)))
        if old := self.takeWidget():
            old.deleteLater()  # one of its buttons may be the caller
        self.setWidget(frame(column(*items, STRETCH, margins=(12, 10, 12, 10), spacing=3)))

    def _head(self, item: Selectable, recording: Recording | None, path: str) -> Iterator[LayoutItem]:
        yield Label(words.title(recording, path), "strong", wrap=True)
        if isinstance(item, Part) and recording and len(recording.parts) > 1:
            yield ElidedLabel(f"The part at {words.span(item)} · {clock(item.sung)} sung", "muted")
        elif recording:
            parts = f" · {counted(len(recording.parts), 'part')}" if len(recording.parts) > 1 else ""
            yield ElidedLabel(
                f"{clock(recording.duration)} long · {clock(recording.sung)} sung{parts}", "muted"
            )
        elif isinstance(item, Probe):
            where = "a copy is in the library" if item.twin else "not in the library"
            yield ElidedLabel(f"{clock(item.duration)} long · {where}", "muted")
        if recording and (heard := words.transfer(recording)):
            yield ElidedLabel(heard, "muted")
        if isinstance(item, Location) and (item.status is not Status.ANALYSED or item.warning):
            status = words.status_cell(item)
            yield row(IconWidget(status.icon, status.icon_tone, 16), ElidedLabel(status.text))
            if why := status.hint or (OFFLINE if item.status is Status.OFFLINE else ""):
                yield Label(words.sentence(why), "muted", wrap=True)

    def _singers(self, item: Selectable, recording: Recording) -> Iterator[LayoutItem]:
        snapshot, parts = self._session.snapshot, parts_of(self._session.snapshot, [item])
        several = len(parts) > 1
        said: list[tuple[Decision, Passage, str]] = [
            (decision, part, f"{words.span(part)} · " if several else "")
            for part in parts
            for decision in part.names + part.rejections
        ]
        said += [(d, d, "Somewhere in it · " if recording.parts else "") for d in recording.unplaced]
        for decision, passage, where in said[:LISTED]:
            if singer := snapshot.singers.get(decision.singer or 0):
                yield self._decision(decision, passage, singer, where)
        asked = [a for part in parts if (a := words.open_suggestion(snapshot, self._session.grouping, part))]
        for suggestion in asked[:LISTED]:
            where = f"{words.span(suggestion.part)} · " if several else ""
            why = f"{where}{words.STRENGTHS[suggestion.strength]} match · {suggestion.reason.lower()}"
            yield self._suggestion(suggestion.part, suggestion.singer, why)
        if not said and not asked:
            yield row(
                ElidedLabel("Nobody named yet", "muted"),
                button("Name…", lambda: self._ask_name([item]), role="link"),
            )

    def _decision(self, decision: Decision, passage: Passage, singer: Singer, where: str) -> QLayout:
        state = words.STATES[decision.state] if decision.is_name else words.RULED_OUT
        return _entry(
            IconWidget(state.icon, state.icon_tone, 16),
            singer.label if decision.is_name else f"Not {singer.label}",
            f"{where}{state.text} · {decision.who}, {words.moment(decision.when)[:10]}",
            tool(
                "close",
                "Withdraw this decision",
                self._deciding(lambda library: library.unname(passage, singer)),
            ),
        )

    def _suggestion(self, part: Part, singer: Singer, why: str) -> QLayout:
        return _entry(
            IconWidget("help-circle-outline", Tone.SUGGESTED, 16),
            f"{singer.label}?",
            why,
            tool(
                "check", "Yes, it is this singer", self._deciding(lambda library: library.name(part, singer))
            ),
            tool("close", "No, it is not", self._deciding(lambda library: library.reject(part, singer))),
        )

    def _copies(self, recording: Recording, path: str) -> Iterator[LayoutItem]:
        snapshot = self._session.snapshot
        group = snapshot.copies.get(recording.id, (recording.id,))
        others = [other for key in group for other in snapshot.recordings[key].paths if other != path]
        for other in others[:LISTED]:
            line = ElidedLabel(words.file_name(other), middle=True)
            line.setToolTip(plain_tooltip(readable(other)))
            yield line
        if recording.id in snapshot.performances:
            if len(group) == 1:
                yield ElidedLabel("An earlier file, now overwritten or removed", "muted")
            apart = self._deciding(lambda library: library.corrections.not_a_copy(recording.id))
            yield row(button("This is not a copy", apart, role="link"), STRETCH)

    def _deciding(self, work: Callable[[Library], object]) -> Callable[[], None]:
        return lambda: self._session.decide(work)


def _section(heading: str, items: Iterator[LayoutItem] | Sequence[LayoutItem]) -> list[LayoutItem]:
    listed = list(items)
    return [8, Label(heading, "heading"), *listed] if listed else []


def _entry(glyph: QWidget, text: str, below: str, *tools: QWidget) -> QLayout:
    said = column(ElidedLabel(text), ElidedLabel(below, "muted"), spacing=0)
    return row(glyph, 4, said, *tools, spacing=2, grow=said)


def _tags(recording: Recording) -> Iterator[LayoutItem]:
    tags = recording.tags
    fields = {"Artist": tags.artist, "Album": tags.album, "Identifier": recording.identifier}
    yield from _fields(fields)
    if tags.description:
        yield Label(tags.description, wrap=True)


def _fields(values: Mapping[str, str]) -> Iterator[LayoutItem]:
    for name, value in values.items():
        if value:
            shown = ElidedLabel(value)
            yield row(Label(name, "muted"), shown, grow=shown)


def _format(details: Details) -> str:
    """Describe how the sound is stored, such as "BWF · 96 kHz · 24-bit · 2 channels"."""
    is_plain = details.codec.startswith("pcm_") or details.codec == details.format.lower()
    facts = [
        details.format if is_plain else f"{details.format} ({details.codec})",
        details.rate and f"{details.rate / 1000:g}\xa0kHz",
        details.depth and f"{details.depth}-bit",
        details.channels and counted(details.channels, "channel").replace(" ", "\xa0"),
        details.has_markers and "has\xa0markers",
    ]
    return " · ".join(fact for fact in facts if isinstance(fact, str))


def _broadcast_header(details: Details) -> Iterator[LayoutItem]:
    yield from _fields({"Originator": details.originator, "Date": details.originated})
    if details.time_reference and details.rate:
        yield from _fields({"Time reference": clock(details.time_reference / details.rate)})
    if details.coding_history:
        # The spaces let a long line wrap.
        yield Label(details.coding_history.replace(",", ", "), "muted", wrap=True)


def _step(step: Action) -> list[LayoutItem]:
    undone = f" · undone by {step.undone_by}" if step.undone_by else ""
    return [ElidedLabel(step.label), ElidedLabel(f"{step.who}, {words.moment(step.when)}{undone}", "muted")]
