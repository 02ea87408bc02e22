"""Fitting the weights of the log odds by maximum likelihood."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from scipy.optimize import minimize

from training.calibration.trials import Examined, Trials
from vocalorg.matching.chances import Calibration, varied_share

MISPLACED = 0.1
"""This share of the parts is put in a random cluster, to show what a wrong member looks like."""
RIDGE = 2e-5
"""This keeps weights small that the trials say little about."""


def fit_weights(weighted: Sequence[tuple[Trials, float]]) -> tuple[dict[str, float], dict[str, float]]:
    """Return the weights, for narrow and for varied collections, that best explain the trials.

    A batch is from one collection. It counts as its weight times the square root of its size, so that small
    collections matter too.
    """
    batches, factors = zip(*[(batch, weight) for batch, weight in weighted if batch.right.size])
    names, width = list(batches[0].terms), max(batch.right.shape[1] for batch in batches)

    def padded(array: np.ndarray, batch: Trials) -> np.ndarray:
        return np.pad(np.broadcast_to(array, batch.right.shape), ((0, 0), (0, width - batch.right.shape[1])))

    def doubled(batch: Trials) -> np.ndarray:
        share = varied_share(np.exp(np.mean(batch.terms["variety"])))
        terms = np.stack([padded(batch.terms[name], batch) for name in names], axis=-1)
        return np.concatenate([terms * (1 - share), terms * share], axis=-1)

    terms = np.concatenate([doubled(batch) for batch in batches])
    right = np.concatenate([padded(batch.right, batch) for batch in batches])
    absent = np.where(np.concatenate([padded(np.True_, batch) for batch in batches]), 0, -np.inf)
    sizes = np.array([len(batch.right) for batch in batches])
    shares = np.repeat(np.array(factors) / sizes**0.5, sizes)
    shares /= shares.sum()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = terms @ weights
        total = np.log1p(np.exp(np.minimum(odds + absent, 500)).sum(axis=1))
        errors = (np.exp(odds + absent - total[:, None]) - right) * shares[:, None]
        value = shares @ (total - (odds * right).sum(axis=1)) + RIDGE * weights @ weights / 2
        return value, np.tensordot(errors, terms, 2) + RIDGE * weights

    fitted = minimize(loss, np.zeros(2 * len(names)), jac=True, method="BFGS").x.round(2).tolist()
    return dict(zip(names, fitted[: len(names)])), dict(zip(names, fitted[len(names) :]))


def fit_calibration(weights: Mapping[Examined, float]) -> tuple[Calibration, Calibration]:
    """Return the calibrations for narrow and for varied collections, given what each collection counts
    for."""

    def fitted(ask: Callable[[Examined], Iterable[Trials]]) -> tuple[dict[str, float], dict[str, float]]:
        return fit_weights(
            [(trials, weights[collection]) for collection in weights for trials in ask(collection)]
        )

    pair, naming = fitted(lambda one: [one.pairs()]), fitted(Examined.namings)
    # Clusters depend on the weights for pairs, so they are made once those are known.
    use([Calibration(half, half, half, half) for half in pair], weights)
    # Members and merges are judged for people's own groups too, which are made more freely than clusters.
    member = fitted(lambda one: map(one.members, [one.clusters(), one.clusters(-2, misplaced=MISPLACED)]))
    merge = fitted(lambda one: [one.merges(one.clusters(grain), others=2) for grain in (0, 2)])
    narrow, varied = (Calibration(*kinds) for kinds in zip(pair, member, merge, naming))
    return narrow, varied


def use(calibrations: Sequence[Calibration], collections: Iterable[Examined]) -> None:
    """Give each collection's space its blend of a narrow and a varied calibration, in place of the
    shipped."""
    narrow, varied = calibrations
    for collection in collections:
        collection.space.calibration = narrow.blend(varied, varied_share(collection.space.variety))
