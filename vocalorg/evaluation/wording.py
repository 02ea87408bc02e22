"""The main figures in plain words, for the report, the window and the command."""

from dataclasses import dataclass

from vocalorg.evaluation.evaluating import Evaluation
from vocalorg.wording import counted


@dataclass(frozen=True)
class Headline:
    """One figure, with words that say what it means."""

    topic: str
    figure: str
    meaning: str
    """Continues the figure into a sentence."""


WORDS = {
    "named": ("A name given by default", 0.9),
    "strong_name": ("A strong candidate for a name", 0.95),
    "possible_name": ("A possible candidate for a name", 0.5),
    "strong_match": ("A strong match in a search", 0.95),
    "possible_match": ("A possible match in a search", 0.5),
    "typical": ("A typical member of a cluster", 0.95),
    "merge_hint": ("Two clusters are possibly one singer", 0.5),
}
"""For each of `SingerTests.words`, what a person is told, and how often that is meant to be right."""


def percent(share: float | None) -> str:
    """Never 0% or 100% by rounding, and with a decimal where it matters."""
    if share is None:
        return "–"
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def headlines(evaluation: Evaluation) -> list[Headline]:
    found = []
    if tests := evaluation.voices:
        found += [
            Headline(
                "Naming",
                percent(tests.identification.identified.value),
                f"of recordings were matched to the right one of {tests.singers} singers.",
            ),
            Headline(
                "Names given",
                percent(tests.words["named"].value),
                f"of {counted(tests.words['named'].total, 'name')} were right, with strangers about.",
            ),
            Headline(
                "Clusters",
                percent(tests.clustering.auto_purity),
                "would be named rightly by hearing one recording from each of "
                f"{counted(tests.clustering.auto_count, 'cluster')}.",
            ),
            Headline(
                "Finding a voice",
                percent(tests.retrieval.with_feedback.precision[0]),
                "of searches put the same singer first.",
            ),
            Headline(
                "Checking for a singer",
                percent(tests.verification.eer),
                "of answers are wrong when misses and false alarms are balanced.",
            ),
        ]
    if evaluation.segmentation:
        share = percent(evaluation.segmentation.frames.value)
        found.append(Headline("Finding the singing", share, "of the time is rightly marked as sung or not."))
    return found
