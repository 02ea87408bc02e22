import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocalorg.arrays import unit
from vocalorg.methods.voiceprint import evidence
from vocalorg.timeline import Span, total_length

BLOCKS = 20


def pooled(seed):
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(BLOCKS * evidence.BLOCK, evidence.DIMENSIONS))
    weights = rng.random(len(vectors))
    return evidence.pool(vectors, weights, np.ones(len(vectors))), unit(weights @ vectors)


@given(st.integers(0, 1000))
def test_eight_bits_keep_the_direction_of_the_mean(seed):
    kept, exact = pooled(seed)

    assert unit(evidence.weighted_vectors(kept).sum(axis=0)) @ exact > 0.9999


@given(st.sets(st.integers(0, 1900), max_size=12))
def test_the_blocks_cover_as_much_as_the_spans(hundredths):
    edges = [edge / 100 for edge in sorted(hundredths)]
    spans = [Span(start, end) for start, end in zip(edges[::2], edges[1::2])]

    shares = evidence.coverage(pooled(0)[0], spans)

    assert shares.sum() * evidence.BLOCK_SECONDS == pytest.approx(total_length(spans))
    assert ((shares > -1e-9) & (shares < 1 + 1e-9)).all()
