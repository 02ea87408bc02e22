"""`vocalorg review`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from vocalorg.cli.asking import span
from vocalorg.cli.call import Call, command
from vocalorg.cli.printing import short, table, times

if TYPE_CHECKING:
    from vocalorg.library import Library, Question, Queue

FILTERS = ("unheard", "unnamed", "unnamed-clusters", "skipped", "spot-check")
COUNT = click.IntRange(1, 10**9)


@command()
@click.option("--top", type=COUNT, metavar="N", help="List the first N (20, or all with --json).")
@click.option("--only", type=click.Choice(FILTERS), help="List only these questions.")
@click.option("--spot-check", type=COUNT, metavar="N", help="Draw N unheard names at random, and list them.")
@click.option("--left", is_flag=True, help="Say only how much is left, and how the spot check stands.")
def review(call: Call, top: int | None, only: str | None, spot_check: int | None, left: bool) -> None:
    """List the parts that are most worth hearing, best first.

    Answer with `vocalorg tag NAME FILE --at SECONDS`, or in the window, and ask again: each answer changes
    the order.
    """
    from vocalorg.library import Only, Status

    if spot_check and only not in (None, Only.SPOT_CHECK):
        raise click.UsageError("--spot-check lists the names that it draws, so it cannot go with --only.")
    with call.library() as library:
        if spot_check:
            library.review.start_spot_check(spot_check)
        queue = library.review.queue(Only(only or (Only.SPOT_CHECK if spot_check else Only.ALL)))
        figures, sentences = _left(library, queue)
    if waiting := queue.snapshot.statuses[Status.PENDING]:
        call.remark(f"Files that are not analysed yet are left out: {waiting:,}. `vocalorg add` reads them.")
    if left:
        call.answer(figures, sentences)
        return
    questions = queue[: top or (None if call.as_json or spot_check else 20)]
    rows = [_row(queue, question) for question in questions]
    cells = (
        (
            row["question"],
            ", ".join(f"{each['singer']} ({each['strength']})" for each in row["candidates"]),
            times(row["start"], row["end"]),
            short(row["path"]),
        )
        for row in rows
    )
    listed = table(["Question", "Likeliest", ">Time", "File"], cells) if rows else ["No such part is left."]
    call.answer(rows, [*listed, "", *sentences])


def _row(queue: "Queue", question: "Question") -> dict[str, Any]:
    return {
        "path": queue.snapshot.recordings[question.part.recording].path,
        **span(question.part),
        "sample": question.part.sample,
        "question": question.text,
        "topic": question.topic,
        "singers": [singer.label for singer in question.present],
        "candidates": [
            {"singer": each.singer.label, "score": each.score, "strength": each.strength}
            for each in question.candidates
        ],
        "settles": question.settles,
    }


def _left(library: "Library", queue: "Queue") -> tuple[dict[str, Any], list[str]]:
    """Return what is left, as figures and as sentences."""
    remaining, check = queue.remaining, library.review.spot_check()
    measured = check and asdict(check) | {"rate": check.rate, "interval": check.interval}
    sentences = [f"Parts: {remaining.summary}.", remaining.estimate, check.summary if check else ""]
    return asdict(remaining) | {"accuracy": remaining.accuracy, "spot_check": measured}, [
        *filter(None, sentences)
    ]
