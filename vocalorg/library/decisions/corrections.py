"""A person's corrections of what the machine found in a recording."""

from collections.abc import Iterable, Sequence

from vocalorg.audio.transfer import SIDE_NAMES, Channels, checked_speed, speed_text
from vocalorg.errors import VocalorgError
from vocalorg.library.analysis.attribution import attribute, mostly_inside
from vocalorg.library.analysis.part_models import HEARD_IN, corrected_segments, corrections, model_parts
from vocalorg.library.decisions import naming
from vocalorg.library.decisions.copies import set_apart
from vocalorg.library.decisions.edit import Edit
from vocalorg.library.decisions.history import History
from vocalorg.library.decisions.placing import pin, unpin
from vocalorg.library.model.log import log_of
from vocalorg.library.model.records import Kind, Part, Passage, Recording, Singer, State, Status
from vocalorg.library.storage.store import Store
from vocalorg.methods.protocol import LEAST_SINGING
from vocalorg.timeline import SegmentKind, clock, spans_of, total_length
from vocalorg.wording import counted

KIND_WORDS = {SegmentKind.VOCAL: "sung", SegmentKind.NON_VOCAL: "not sung", SegmentKind.SPEECH: "speech"}
CHANNEL_LABELS = {
    None: "Leave the channels of {} to the analysis",
    Channels.MIX: "Mix the channels of {}",
    Channels.LEFT: "Hear only the left channel of {}",
    Channels.RIGHT: "Hear only the right channel of {}",
    Channels.APART: "Hear the channels of {} apart",
}


class Corrections:
    """Correcting what is sung, the parts, the transfer and what is a copy. Each call is one undo step."""

    def __init__(self, store: Store, history: History) -> None:
        self._store, self._history = store, history

    def mark(self, passage: Passage, kind: SegmentKind) -> None:
        """Say that a passage is sung, unsung or spoken. The voice model follows."""
        passage = self._checked(passage)
        with self._history.edit() as edit:
            self.mark_in(edit, [passage], kind)
            edit.label = f"Mark {clock(passage.start)}–{clock(passage.end)} as {KIND_WORDS[kind]}"

    def mark_in(self, edit: Edit, passages: Sequence[Passage], kind: SegmentKind) -> None:
        """Mark passages as `mark` does, as part of a larger action."""
        for passage in passages:
            edit.decide(passage, Kind.SEGMENT, kind)
            # The log outweighs marks, so an item that says otherwise gives up this passage.
            for item_kind, heard in HEARD_IN.items():
                if heard != kind:
                    unpin(edit, passage, only=item_kind)
        for recording in dict.fromkeys(passage.recording for passage in passages):
            self._carry_names(edit, recording)

    def split(self, part: Passage, at: float) -> None:
        """Make two parts of one. Both keep its names and rejections."""
        halves = [*map(self._checked, [part.between(part.start, at), part.between(at, part.end)])]
        for half in halves:
            self._require_singing(half)
        with self._history.edit() as edit:
            for half in halves:
                pin(edit, half)
            self._carry_names(edit, part.recording)
            edit.label = f"Split a part at {clock(at)}"

    def join(self, parts: Sequence[Part]) -> None:
        """Make one part of these and whatever lies between them. It keeps all their names."""
        if len(parts) < 2 or len({(part.recording, part.programme) for part in parts}) != 1:
            raise VocalorgError("Choose two or more parts of one recording, on one channel, to join.")
        joined = self._checked(parts[0].between(min(p.start for p in parts), max(p.end for p in parts)))
        with self._history.edit() as edit:
            covered = naming.covered_parts(edit, joined)
            said = {d.singer: d for part in covered for d in part.rejections}
            said |= {d.singer: d for part in covered for d in part.names}
            naming.withdraw(edit, covered, lambda decision: decision.singer in said)
            for decision in said.values():
                edit.repeat(decision, joined)
            pin(edit, joined)
            edit.label = f"Join {len(covered)} parts"

    def name_passage(self, passage: Passage, singer: Singer | str) -> None:
        """Make a selection a part of its own, and name it. The rest keeps the name that it had."""
        passage = self._checked(passage)
        self._require_singing(passage)
        with self._history.edit() as edit:
            singer = edit.singer(singer)
            recording = edit.recording(passage.recording)
            applied = {decision for part in recording.parts for decision in part.names + part.rejections}
            for decision in recording.decisions:
                # A name that fitted no part would come to apply to this one, beside the new name.
                if decision.is_name and decision not in applied and naming.is_within(decision, passage):
                    edit.withdraw(decision)
            pin(edit, passage)
            self._carry_names(edit, recording.id, except_in=passage)
            edit.decide(passage, Kind.SINGER, State.CONFIRMED, singer.id)
            edit.label = f"Name {clock(passage.start)}–{clock(passage.end)} “{singer.label}”"

    def reset(self, recording: int) -> None:
        """Return to the machine's segments and parts. Names stay, as do items with a title or a note."""
        with self._history.edit() as edit:
            kept = {item.pin for item in log_of(edit.recording(recording)) if item.texts}
            for decision in corrections(edit.recording(recording).decisions):
                if decision not in kept:
                    edit.withdraw(decision)
            edit.label = "Reset segments and parts"

    def set_channels(self, recordings: int | Iterable[int], channels: Channels | None) -> None:
        """Say which channels of recordings and their copies to hear, or with None leave it to the analysis.

        They are pending until they have been analysed that way. No name is lost: one that fits none of the
        new programmes means "sings somewhere here", and returns to its part with the old choice.
        """
        channels = channels and Channels(channels)
        with self._history.edit() as edit:
            chosen = _one_copy_each(edit, recordings)
            for recording in chosen:
                if edit.snapshot.is_mono(recording) and channels not in (None, Channels.MIX):
                    raise VocalorgError(f"{recording.path} has only one channel, so there is none to choose.")
                is_found = recording.transfer.channels is None and recording.status is not Status.PENDING
                if not (is_found and channels is recording.channels):
                    _replace_setting(edit, recording, Kind.CHANNELS, channels)
            edit.label = CHANNEL_LABELS[channels].format(counted(len(chosen), "recording"))

    def set_speed(self, recordings: int | Iterable[int], speed: float) -> None:
        """Say how many times faster recordings and their copies must be played to sound right.

        They are pending until they have been analysed at that speed. All times stay those of the file.
        """
        speed = checked_speed(speed)
        with self._history.edit() as edit:
            chosen = _one_copy_each(edit, recordings)
            for recording in chosen:
                _replace_setting(edit, recording, Kind.SPEED, None if speed == 1 else str(speed))
            edit.label = f"Set the speed of {counted(len(chosen), 'recording')} to {speed_text(speed)}"

    def not_a_copy(self, recording: int) -> None:
        """Set a recording apart from those that were taken for its copies. Each keeps what was said on it."""
        with self._history.edit() as edit:
            set_apart(edit, recording)
            edit.label = "Mark a recording as not a copy"

    def set_identifier(self, recording: int, identifier: str) -> None:
        """Give a recording the archive's own identifier, such as a shelf mark. Its copies keep their own."""
        with self._history.edit() as edit:
            set_identifier(edit, recording, identifier)
            edit.label = "Set an identifier"

    def _carry_names(self, edit: Edit, key: int, *, except_in: Passage | None = None) -> None:
        """Give the parts that this action's corrections make the names and rejections of the parts before.

        A decision that would no longer apply to the right parts is restated for each of them. One that has no
        part left stays as it is, unless `except_in`, a passage that is to lose its names, took them.
        """
        recording = edit.recording(key)
        said = dict.fromkeys(
            decision for part in recording.parts for decision in part.names + part.rejections
        )
        if not said:
            return
        decisions = edit.decisions_now(key)
        models = model_parts(self._store.analysis(recording), self._store.encoder, corrections(decisions))
        new_parts = attribute(key, models, decisions).parts
        for decision in said:
            old_parts = [part for part in recording.parts if decision in part.names + part.rejections]
            heirs = [
                (old, new)
                for old in old_parts
                for new in new_parts
                if mostly_inside(new, old) and not (except_in and mostly_inside(new, except_in))
            ]
            is_cut = except_in is not None and any(old.overlap(except_in) for old in old_parts)
            is_lost = any(decision not in new.names + new.rejections for _, new in heirs)
            if is_cut or is_lost:
                edit.withdraw(decision)
                for old, new in heirs:
                    edit.repeat(decision, new.between(max(old.start, new.start), min(old.end, new.end)))

    def _checked(self, passage: Passage) -> Passage:
        """Cut a passage to the length of its recording, and see that the recording's analysis is cached."""
        recording = self._store.snapshot().recordings.get(passage.recording)
        if recording is None:
            raise VocalorgError("That recording is no longer in the library.")
        start, end = max(passage.start, 0.0), min(passage.end, recording.duration)
        if not start < end:
            raise VocalorgError(
                f"Choose a passage inside {recording.path}, which lasts {clock(recording.duration)}."
            )
        passage = recording.placed(passage.between(start, end))
        if passage.programme not in recording.programmes:
            raise VocalorgError(f"{recording.path} {_channels_heard(recording)}. Choose a passage there.")
        self._store.analysis(recording)
        return passage

    def _require_singing(self, passage: Passage) -> None:
        recording = self._store.snapshot().recordings[passage.recording]
        segments = corrected_segments(
            self._store.analysis(recording).on(passage.programme), recording.decisions
        )
        if total_length(spans_of(segments, SegmentKind.VOCAL, passage)) < LEAST_SINGING:
            raise VocalorgError(
                f"A part needs {LEAST_SINGING:g} s of singing, and {clock(passage.start)}–"
                f"{clock(passage.end)} has less. Choose a longer passage, or mark it as sung first."
            )


def _one_copy_each(edit: Edit, recordings: int | Iterable[int]) -> list[Recording]:
    keys = [recordings] if isinstance(recordings, int) else recordings
    return list({edit.snapshot.performance(key): edit.recording(key) for key in keys}.values())


def _channels_heard(recording: Recording) -> str:
    if recording.programmes == (0,):
        return "is heard as one programme"
    return f"is heard on its {' and its '.join(SIDE_NAMES[side] for side in recording.programmes)} channel"


def _replace_setting(edit: Edit, recording: Recording, kind: Kind, value: str | None) -> None:
    """Make `value` all that is said of one kind about a whole recording. With None, nothing is said."""
    earlier = [decision for decision in recording.decisions if decision.kind is kind]
    if [decision.value for decision in earlier] != [value]:
        for decision in earlier:
            edit.withdraw(decision)
        if value is not None:
            edit.decide(recording.whole, kind, value)


def set_identifier(edit: Edit, key: int, identifier: str) -> None:
    """Replace a recording's identifier, as part of a larger action."""
    recording = edit.recording(key)
    if identifier.strip() != recording.identifier:
        _replace_setting(edit, recording, Kind.IDENTIFIER, identifier.strip())
