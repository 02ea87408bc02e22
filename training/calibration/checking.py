"""How often each word is right in collections that the weights were not fitted on."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from training.calibration.trials import NAMINGS, Examined, Trials
from vocalorg.library.recognition.answers import NAMED, POSSIBLE, STRONG
from vocalorg.matching.chances import Weights

WORDS = ("named", "strong name", "possible name", "strong match", "possible match", "typical", "merge hint")


class Tally:
    """For each kind of collection and each word, how often the word was right and how often it was given."""

    def __init__(self) -> None:
        self._counts: dict[str, dict[str, np.ndarray]] = defaultdict(
            lambda: {w: np.zeros(2, int) for w in WORDS}
        )

    def add(self, kind: str, collection: Examined, *, about: Collection[str] | None = None) -> None:
        """Count the words given in a collection: about these singers' parts only, or about all."""
        for word, trials, weights, lowest, highest in _questions(collection):
            chances = trials.chances(weights)
            if not chances.size:
                continue
            first = np.arange(len(chances)), chances.argmax(axis=1)
            given = (chances[first] >= lowest) & (chances[first] < highest)
            if about is not None:
                given &= np.isin(collection.names[trials.asked], list(about))
            self._counts[kind][word] += trials.right[first][given].sum(), given.sum()

    def table(self) -> str:
        lines = [f"| Collection | {' | '.join(WORDS)} |", "|---" * (len(WORDS) + 1) + "|"]
        for kind, counts in self._counts.items():
            lines.append(
                f"| {kind} | {' | '.join(f'{right} of {given}' for right, given in counts.values())} |"
            )
        return "\n".join(lines)


def _questions(collection: Examined) -> Iterator[tuple[str, Trials, Weights, float, float]]:
    """Yield each word with its trials, its weights, and the range of chances that gets it."""
    calibration, labels, pairs = collection.space.calibration, collection.clusters(), collection.pairs()
    for trials in collection.namings(NAMINGS):
        yield "named", trials, calibration.naming, NAMED, np.inf
        yield "strong name", trials, calibration.naming, STRONG, np.inf
        yield "possible name", trials, calibration.naming, POSSIBLE, STRONG
    yield "strong match", pairs, calibration.pair, STRONG, np.inf
    yield "possible match", pairs, calibration.pair, POSSIBLE, STRONG
    yield "typical", collection.members(labels), calibration.member, STRONG, np.inf
    yield "merge hint", collection.merges(labels), calibration.merge, POSSIBLE, np.inf
