"""The evaluation as one HTML file that needs nothing else."""

from pathlib import Path

from vocalorg.evaluation import charts, sampling
from vocalorg.evaluation.evaluating import Evaluation
from vocalorg.evaluation.wording import WORDS, headlines, percent
from vocalorg.library import Library
from vocalorg.library.exchange import Exported
from vocalorg.library.exchange.exporting.targets import Target
from vocalorg.library.model.records import AnyPath
from vocalorg.timeline import clock
from vocalorg.wording import counted


def write_report(
    library: Library, evaluation: Evaluation, target: AnyPath, *, overwrite: bool = False
) -> Exported:
    """Write an evaluation as a web page. `overwrite` is as in `exchange.export`."""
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
        evaluation=evaluation, headlines=headlines(evaluation), words=WORDS
    )
    report = Target(library, target, overwrite, evaluation.sheets)
    with report.writing() as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    return Exported(report.path, 1, "report")
