"""Argument parsing and printing. Commands import the library only when they run, so `--help` is quick."""

import click

from vocalorg.cli import (
    add,
    adopt_tags,
    backups,
    cluster,
    demo,
    doctor,
    evaluate,
    export,
    history,
    identify,
    import_,
    list_,
    log,
    models,
    query,
    review,
    segments,
    singers,
    tag,
    transfer,
    verify,
)
from vocalorg.cli.program import Program

SECTIONS = {
    "Organise": [
        add.add,
        list_.list_,
        cluster.cluster,
        review.review,
        tag.tag,
        tag.untag,
        singers.singers,
        transfer.transfer,
    ],
    "Ask about files": [query.query, identify.identify, verify.verify, segments.segments, log.log],
    "Names out and in": [export.export, import_.import_, adopt_tags.adopt_tags, adopt_tags.check_tags],
    "Look after the library": [
        history.history,
        history.undo,
        history.redo,
        backups.back_up,
        backups.restore_backup,
    ],
    "Get started": [demo.demo, models.models, evaluate.evaluate, doctor.doctor],
}


@click.group(cls=Program, sections=SECTIONS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="vocalorg", message="vocalorg %(version)s")
def commands() -> None:
    """Organise unlabelled music by who is singing.

    With no command, vocalorg opens its window and adds any FOLDER given. `--library DIR` opens another
    library than your own, and `--demo` a synthetic collection.

    Every command takes `--library DIR` and `--json`, and explains itself with `--help`.
    """
