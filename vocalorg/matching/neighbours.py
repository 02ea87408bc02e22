"""Each vector's nearest neighbours by cosine: exact, in bounded memory, and kept up to date cheaply."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

import numpy as np

from vocalorg.arrays import FloatArray, IntArray, positions, row_keys
from vocalorg.kernels import kernel
from vocalorg.matching.space import Memos

NEIGHBOURS = 24
"""More than most singers have recordings, and few enough to link 50,000 parts in seconds."""
BLOCK = 1024


@dataclass(frozen=True)
class Graph:
    """Each vector's nearest neighbours."""

    keys: IntArray
    """What identifies each vector."""
    neighbours: IntArray
    """Shape (vectors, NEIGHBOURS), nearest first, and -1 where there are too few."""
    cosines: FloatArray


def remembered_graph(
    vectors: FloatArray, keys: IntArray, memos: Memos, checkpoint: Callable[[], None]
) -> Graph:
    """Return the graph of these vectors, starting from the one that was last saved."""
    saved = memos.memo("neighbours")
    earlier = Graph(**saved) if saved else None
    graph = nearest(vectors, keys=keys, earlier=earlier, checkpoint=checkpoint)
    if graph is not earlier:
        memos.save_memo("neighbours", asdict(graph))
    return graph


def nearest(
    vectors: FloatArray,
    *,
    keys: IntArray | None = None,
    earlier: Graph | None = None,
    checkpoint: Callable[[], None] = lambda: None,
) -> Graph:
    """Link unit vectors. Only pairs with a vector that `earlier` lacks are compared.

    `keys` identify the vectors from one call to the next. By default they are hashes of the exact numbers.
    """
    keys = row_keys(vectors) if keys is None else keys
    if earlier and np.array_equal(keys, earlier.keys):
        return earlier
    count = len(vectors)
    neighbours = np.full((count, NEIGHBOURS), -1, np.int32)
    cosines = np.full((count, NEIGHBOURS), -2.0, np.float32)
    settled = np.zeros(count, bool)
    if earlier:
        now = positions(earlier.keys, keys)
        now[positions(earlier.keys, earlier.keys) != np.arange(len(now))] = -1
        moved = np.r_[now, -1][earlier.neighbours]
        # A vector that lost a neighbour does not know who is next, so it starts again.
        whole = (now >= 0) & ((moved >= 0) | (earlier.neighbours < 0)).all(axis=1)
        neighbours[now[whole]], cosines[now[whole]] = moved[whole], earlier.cosines[whole]
        settled[now[whole]] = True
    fresh = np.flatnonzero(~settled)
    order = np.r_[fresh, np.flatnonzero(settled)].astype(np.int32)
    ordered = np.ascontiguousarray(vectors[order], np.float32)
    for first in range(0, len(fresh), BLOCK):
        rows = slice(first, min(first + BLOCK, len(fresh)))
        checkpoint()
        for other in range(first, count, BLOCK):
            columns = slice(other, other + BLOCK)
            block = ordered[rows] @ ordered[columns].T
            _offer(block, order[rows], order[columns], other == first, neighbours, cosines)
    return Graph(keys, neighbours, cosines)


@kernel
def _offer(
    block: FloatArray,
    rows: IntArray,
    columns: IntArray,
    diagonal: bool,
    neighbours: IntArray,
    cosines: FloatArray,
) -> None:
    """Offer each pair of a block to both of its ends."""
    bars = cosines[columns, -1]
    for r in range(len(rows)):
        line, bar = block[r], cosines[rows[r], -1]
        for start in range(r + 1 if diagonal else 0, len(columns), 64):
            values, floors = line[start : start + 64], bars[start : start + 64]
            # Nearly all pairs are too far apart to matter, and this loop vectorises.
            hits = 0
            for c in range(len(values)):
                hits += (values[c] > bar) | (values[c] > floors[c])
            if not hits:
                continue
            for c in range(len(values)):
                if values[c] > bar:
                    bar = _insert(neighbours[rows[r]], cosines[rows[r]], columns[start + c], values[c])
                if values[c] > floors[c]:
                    column = columns[start + c]
                    floors[c] = _insert(neighbours[column], cosines[column], rows[r], values[c])


@kernel
def _insert(neighbours: IntArray, cosines: FloatArray, neighbour: int, cosine: float) -> float:
    """Put a neighbour in its place, and return the cosine that the next must beat."""
    for known in neighbours:
        if known == neighbour:
            return cosines[-1]
    place = len(cosines) - 1
    while place and cosines[place - 1] < cosine:
        neighbours[place], cosines[place] = neighbours[place - 1], cosines[place - 1]
        place -= 1
    neighbours[place], cosines[place] = neighbour, cosine
    return cosines[-1]
