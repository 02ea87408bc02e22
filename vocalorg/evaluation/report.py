"""The evaluation as one HTML file that needs nothing else."""

from pathlib import Path

from vocalorg.evaluation import charts, sampling
from vocalorg.evaluation.evaluating import Evaluation
from vocalorg.evaluation.wording import headlines, percent
from vocalorg.library import Library
from vocalorg.library.exchange.targets import new_file
from vocalorg.library.model.records import AnyPath
from vocalorg.timeline import clock
from vocalorg.wording import counted


def write_report(library: Library, evaluation: Evaluation, target: AnyPath) -> None:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, counted=counted, clock=clock)
    environment.globals.update(charts=charts, sampling=sampling)
    page = environment.get_template("report.html").render(
        evaluation=evaluation, headlines=headlines(evaluation)
    )
    with new_file(library, target) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
