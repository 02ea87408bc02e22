"""Fitting the weights of the log odds by maximum likelihood."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from training.calibration.trials import Examined, Trials
from vocalorg.matching.chances import Calibration, varied_share

MISPLACED = 0.1
RIDGE = 2e-5
"""This keeps weights small that the trials say little about."""


def fit_weights(batches: Sequence[Trials]) -> tuple[dict[str, float], dict[str, float]]:
    """Return the weights, for narrow and for varied collections, that best explain the trials.

    A batch is from one collection. It counts as the square root of its size, so that small ones matter too.
    """
    batches = [batch for batch in batches if batch.right.size]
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
    shares = np.concatenate([np.full(len(batch.right), len(batch.right) ** -0.5) for batch in batches])
    shares /= shares.sum()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = terms @ weights
        total = np.log1p(np.exp(np.minimum(odds + absent, 500)).sum(axis=1))
        errors = (np.exp(odds + absent - total[:, None]) - right) * shares[:, None]
        value = shares @ (total - (odds * right).sum(axis=1)) + RIDGE * weights @ weights / 2
        return value, np.tensordot(errors, terms, 2) + RIDGE * weights

    fitted = minimize(loss, np.zeros(2 * len(names)), jac=True, method="BFGS").x.round(2).tolist()
    return dict(zip(names, fitted[: len(names)])), dict(zip(names, fitted[len(names) :]))


def fit_calibration(collections: Sequence[Examined]) -> tuple[Calibration, Calibration]:
    """Return the calibrations for narrow and for varied collections."""
    pair = fit_weights([collection.pairs() for collection in collections])
    naming = fit_weights([trials for collection in collections for trials in collection.namings()])
    # Clusters depend on the weights for pairs, so they are made once those are known.
    use(tuple(Calibration(weights, weights, weights, weights) for weights in pair), collections)
    # Members and merges are judged for people's own groups too, which are made more freely than clusters.
    loose = [(c, c.clusters(), c.clusters(-2, misplaced=MISPLACED), c.clusters(2)) for c in collections]
    member = fit_weights([c.members(labels) for c, usual, coarse, _ in loose for labels in (usual, coarse)])
    merge = fit_weights(
        [c.merges(labels, others=2) for c, usual, _, fine in loose for labels in (usual, fine)]
    )
    narrow, varied = (Calibration(*weights) for weights in zip(pair, member, merge, naming))
    return narrow, varied


def use(calibrations: Sequence[Calibration], collections: Sequence[Examined]) -> None:
    """Give each collection's space its blend of a narrow and a varied calibration, in place of the
    shipped."""
    narrow, varied = calibrations
    for collection in collections:
        collection.space.calibration = narrow.blend(varied, varied_share(collection.space.variety))
