"""`vocalorg models`, with `get`, `add` and `remove`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.printing import table

if TYPE_CHECKING:
    from vocalorg.speaker_models import ModelRecord

HOW_TO_GET = "A speaker model tells singers apart much better. `vocalorg models get` downloads one (28 MB)."


@command("list")
def list_models(call: Call) -> None:
    """List the installed speaker model and the recommended one."""
    from vocalorg import speaker_models

    found = speaker_models.listed()
    cells = (
        (model.name, "yes" if installed else "no", model.licence, model.source) for model, installed in found
    )
    lines = [*table(["Name", "Installed", "Licence", "Source"], cells)]
    if not any(installed for _, installed in found):
        lines.append(HOW_TO_GET)
    call.answer([_described(model, installed=installed) for model, installed in found], lines)


@command()
def get(call: Call) -> None:
    """Download the recommended speaker model from huggingface.co.

    It is CAM++ by the 3D-Speaker project (28 MB, Apache 2.0). Nothing about you or your recordings is sent.
    """
    from vocalorg import speaker_models

    earlier = speaker_models.installed_model()
    with call.progress() as control:
        model = speaker_models.get(control=control)
    _say_installed(call, model, earlier)


@command()
@click.argument("file", type=PATH, metavar="FILE.onnx")
def add(call: Call, file: Path) -> None:
    """Install a speaker model from a file, with no network.

    The model is first tried on the demo's voices. It takes the place of any other.
    """
    from vocalorg import speaker_models

    earlier = speaker_models.installed_model()
    with call.progress() as control:
        model = speaker_models.add(file, control=control)
    _say_installed(call, model, earlier)


@command()
@click.argument("name")
def remove(call: Call, name: str) -> None:
    """Remove the speaker model. All names are kept."""
    from vocalorg import speaker_models

    model = speaker_models.remove(name)
    line = f"Removed “{model.name}”. Every library now uses the built-in networks alone, and keeps its names."
    call.answer(_described(model, installed=False), [line])


def _say_installed(call: Call, model: "ModelRecord", earlier: "ModelRecord | None") -> None:
    replaced = f" in the place of “{earlier.name}”" if earlier and earlier.sha256 != model.sha256 else ""
    lines = [
        f"The speaker model “{model.name}” is installed{replaced}, for every library on this computer.",
        "`vocalorg add`, or the window, analyses a library's recordings again with it. All names are kept.",
    ]
    call.answer(_described(model, installed=True), lines)


def _described(model: "ModelRecord", *, installed: bool) -> dict[str, Any]:
    return {
        "name": model.name,
        "installed": installed,
        "source": model.source,
        "licence": model.licence,
        "sha256": model.sha256,
        "size": model.size,
    }


class _ListingGroup(click.Group):
    """A group that runs `list` unless another of its commands is named."""

    def parse_args(self, context: click.Context, words: list[str]) -> list[str]:
        if not any(word in (*self.commands, *context.help_option_names) for word in words):
            words = ["list", *words] if not words or words[0].startswith("-") else words
        elif named := next((word for word in words if word in self.commands), None):
            # `--json` and `--library` belong to the command, wherever they were typed.
            place = words.index(named)
            words = [named, *words[:place], *words[place + 1 :]]
        return super().parse_args(context, words)


@click.group(cls=_ListingGroup, commands=[list_models, get, add, remove])
def models() -> None:
    """List, get, add or remove the speaker model.

    A speaker model tells singers apart better than the built-in networks do alone. It is kept in the data
    folder, and every library uses it.
    """
