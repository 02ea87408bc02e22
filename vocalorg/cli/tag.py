"""`vocalorg tag` and `vocalorg untag`."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.printing import short
from vocalorg.errors import VocalorgError

if TYPE_CHECKING:
    from vocalorg.library import Passage, Recording

AT = click.option(
    "--at",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="Use only the part that is playing at this time.",
)
CHANNEL = click.option(
    "--channel", type=click.Choice(["left", "right"]), help="Use only this channel of a half-track tape."
)


@command()
@click.argument("name")
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
@AT
@CHANNEL
@click.option("--also", is_flag=True, help="Keep the names that are there, as for a duet.")
def tag(
    call: Call, name: str, files: Sequence[Path], at: float | None, channel: str | None, also: bool
) -> None:
    """Say who sings in some files.

    The name takes the place of any that they had, and `vocalorg undo` brings that back. It is kept in the
    library: the files are not changed. Files that are not in the library yet are added.
    """
    from vocalorg.library.model.names import tidy_name
    from vocalorg.wording import counted

    if os.path.isfile(tidy_name(name)):
        raise VocalorgError(f"{name} is a file. The singer's name comes first: vocalorg tag NAME FILE.")
    with call.library() as library:
        with call.progress() as control:
            before = list({r.id: r for r in library.recordings_of(files, control=control)}.values())
        earlier = library.snapshot()
        changed = library.name([passage_at(recording, at, channel) for recording in before], name, also=also)
        snapshot = library.snapshot()
    singer, after = snapshot.known_singer(name), [snapshot.recordings[recording.id] for recording in before]
    replaced = {
        old.path: lost
        for old, new in zip(before, after)
        if (lost := [label for label in earlier.names(old) if label not in snapshot.names(new)])
    }
    somewhere = [r.path for r in after if r.parts and any(name.singer == singer.id for name in r.unplaced)]

    def lines() -> Iterator[str]:
        rest = f"; {len(after) - changed:,} had that name already" if changed < len(after) else ""
        yield f"Named {counted(changed, 'recording')} “{singer.label}”{rest}."
        for path, names in replaced.items():
            yield f"  {short(path)} was “{'” and “'.join(names)}”. `vocalorg undo` brings that back."
        for path in somewhere:
            yield f"  {short(path)} has several voices. Say which with --at or --channel, or in the window."

    summary = {"singer": singer.label, "recordings": len(after), "changed": changed}
    call.answer(summary | {"replaced": replaced, "several_voices": somewhere}, lines())


@command()
@click.argument("name")
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
@AT
@CHANNEL
@click.option("--reject", is_flag=True, help="Also record that it is not this singer.")
def untag(
    call: Call, name: str, files: Sequence[Path], at: float | None, channel: str | None, reject: bool
) -> None:
    """Take a name off some files."""
    from vocalorg.wording import counted

    with call.library() as library:
        snapshot = library.snapshot()
        singer = snapshot.known_singer(name)
        passages = [passage_at(snapshot.known_recording(file), at, channel) for file in files]
        changed = library.reject(passages, singer) if reject else library.unname(passages, singer)
    said = (
        f"is not in {counted(changed, 'more recording')}"
        if reject
        else f"came off {counted(changed, 'recording')}"
    )
    call.answer({"singer": singer.label, "changed": changed}, [f"“{singer.label}” {said}."])


def passage_at(recording: "Recording", at: float | None, channel: str | None = None) -> "Passage":
    """Return the part that is playing at a time, or with no time the whole recording or channel."""
    from dataclasses import replace

    from vocalorg.audio.transfer import programme_called

    heard_on = {recording.channel_of(programme): programme for programme in recording.programmes}
    wanted = programme_called(channel or "")
    if wanted and wanted not in heard_on:
        raise VocalorgError(
            f"The {channel} channel of {recording.path} is not heard by itself. See `vocalorg transfer`."
        )
    whole = replace(recording.whole, programme=heard_on.get(wanted, 0)) if wanted else recording.whole
    if at is None:
        return whole
    playing = [part for part in recording.parts if part.start <= at < part.end and part.overlap(whole)]
    if len(playing) > 1:
        raise VocalorgError(f"Both channels of {recording.path} are sung at {at:g} s. Give --channel too.")
    if playing:
        return playing[0]
    raise VocalorgError(
        f"{recording.path} has no sung part at {at:g} s. `vocalorg segments` shows where it is sung."
    )
