"""Which of two voices sings each window, when their turns are too short to be told apart one by one."""

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray, unit

TURN_COST, AFTER_REST = 0.1, 0.4
"""What a change of voice must save in scatter, and the share of that which it must save after a rest."""
SHORTEST_TURN = 3
"""Windows in a turn. Fewer would be too little singing for a part."""
NEARBY = 3
"""A run of this many windows shares its notes and its backing, so they do not vouch for each other."""
ROUNDS, POWER_STEPS = 4, 12


def two_voices(vectors: FloatArray, weights: FloatArray, after_rest: BoolArray) -> BoolArray:
    """Divide the windows between the two alternating voices that fit them best, and flag the second's.

    One singer's windows are divided too, so the caller must judge whether the two voices differ.
    """
    weighted = vectors * weights[:, None]
    costs = TURN_COST * np.where(after_rest, AFTER_REST, 1.0)
    second = _main_contrast(weighted - weights[:, None] * (weighted.sum(axis=0) / weights.sum())) > 0
    for _ in range(ROUNDS):
        if second.all() or not second.any():
            break
        fits = [_fit(vectors, weights * voice) for voice in (~second, second)]
        second = _best_path(weights * (fits[1] - fits[0]), costs)
    return second != second[0]


def _sum_nearby(values: FloatArray) -> FloatArray:
    reach = NEARBY // 2
    padded = np.pad(values, [(reach, reach), *[(0, 0)] * (values.ndim - 1)])
    return np.sum([padded[shift : shift + len(values)] for shift in range(NEARBY)], axis=0)


def _main_contrast(centred: FloatArray) -> FloatArray:
    """Return each window's place along the direction in which the smoothed windows vary most."""
    smooth = _sum_nearby(centred)
    direction = smooth[np.einsum("ij,ij->i", smooth, smooth).argmax()]
    for _ in range(POWER_STEPS):
        direction = unit(smooth @ direction @ smooth)
    return smooth @ direction


def _fit(vectors: FloatArray, weights: FloatArray) -> FloatArray:
    """Return how near each window is to the weighted mean of the windows that are not nearby."""
    weighted = vectors * weights[:, None]
    others = weighted.sum(axis=0) - _sum_nearby(weighted)
    heard = np.maximum(weights.sum() - _sum_nearby(weights), 1e-3)
    products = np.einsum("ij,ij->i", vectors, others) / heard
    # The mean's own squared length is also taken from pairs that are not nearby, which leaves chance out.
    return 2 * products - np.average(products, weights=weights)


def _best_path(gains: FloatArray, costs: FloatArray) -> BoolArray:
    """Flag the windows whose gains add up to most, less the cost of each change, in turns of some length."""
    count = len(gains)
    sums, prices = np.r_[0, np.cumsum(gains) / 2].tolist(), [*costs.tolist(), 0.0]
    # A state is a voice: 0 earns the opposite of the gains, and 1 the gains.
    best = [[-np.inf, -np.inf] for _ in range(count + 1)]
    began = [[0, 0] for _ in range(count + 1)]
    for end in range(min(SHORTEST_TURN, count), count + 1):
        start = end - SHORTEST_TURN
        for voice, sign in enumerate((-1, 1)):
            stayed = best[end - 1][voice] + sign * (sums[end] - sums[end - 1])
            before = best[start][1 - voice] - prices[start] if start > 0 else 0.0
            changed = before + sign * (sums[end] - sums[max(start, 0)])
            best[end][voice] = max(stayed, changed)
            began[end][voice] = began[end - 1][voice] if stayed >= changed else max(start, 0)
    flags, end, voice = np.zeros(count, bool), count, int(np.argmax(best[count]))
    while end:
        flags[began[end][voice] : end] = voice
        end, voice = began[end][voice], 1 - voice
    return flags
