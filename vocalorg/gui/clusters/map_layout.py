"""Where each part and cluster lies on the map of voices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import FloatArray, IntArray, positions
from vocalorg.library import Cluster, Grouping, Part


@dataclass(frozen=True, eq=False)
class MapLayout:
    """The positions on the map: a row of `places` for each part, and of `centres` and `radii` for each
    cluster.
    """

    grouping: Grouping
    parts: Sequence[Part]
    keys: IntArray
    places: FloatArray
    singers: IntArray
    """The singer whom a person named, or 0."""
    centres: FloatArray
    radii: FloatArray

    @property
    def clusters(self) -> Sequence[Cluster]:
        return self.grouping.clusters


def lay_out_map(grouping: Grouping, earlier: MapLayout | None) -> MapLayout:
    """Place the parts on the map, close to where they were in an `earlier` layout. Run it on a worker."""
    from vocalorg.matching.constraints import group_sums
    from vocalorg.matching.layout import layout

    parts, numbers, people = grouping.snapshot.parts, grouping.numbers, grouping.snapshot.singers
    keys = np.array([part.id.packed for part in parts], np.int64)
    before = earlier if earlier and np.array_equal(earlier.keys, keys) else None
    if before and np.array_equal(before.grouping.numbers, numbers):
        places = before.places
    else:
        places = layout(grouping.vectors, numbers, earlier=before.places if before else None)
    named = [part.names[0].singer or 0 if part.names else 0 for part in parts]
    singers = np.array([key if key and people[key].name else 0 for key in named], np.int64)
    rows = positions(numbers, np.array([cluster.number for cluster in grouping.clusters], np.int64))
    sizes = np.bincount(rows[rows >= 0], minlength=len(grouping.clusters))
    centres = group_sums(places[rows >= 0], rows[rows >= 0], len(sizes)) / sizes[:, None]
    return MapLayout(grouping, parts, keys, places, singers, centres, np.sqrt(sizes) + 0.6)
