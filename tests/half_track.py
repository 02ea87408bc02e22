"""Synthetic files with something different on each of two channels."""

import numpy as np

from tests.collection import sung, write

SECONDS = 30.0


def two_channels(path, left, right):
    return write(path, np.stack([left, right], axis=1))


def half_track(path, *, swapped=False):
    """The collection's first singer on the left, and its second, 10 dB down, on the right."""
    sides = [sung(0, 200, SECONDS), 0.316 * sung(1, 201, SECONDS)]
    return two_channels(path, *(sides[::-1] if swapped else sides))


def sides(library, path):
    """The programme and the names of each part."""
    snapshot = library.snapshot()
    return [(part.programme, snapshot.labels(part)) for part in snapshot.recording_at(path).parts]
