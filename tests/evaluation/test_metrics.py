from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import average_precision_score

from vocalorg.evaluation import metrics, sampling
from vocalorg.evaluation.wording import percent
from vocalorg.timeline import Span


def test_purity_weighs_each_cluster_by_its_size():
    assert metrics.purity("xxxy", "aabb") == pytest.approx((3 * (4 + 1) / 9 + 1) / 4)


@given(st.lists(st.booleans()).filter(any))
def test_average_precision_is_the_usual_one(right):
    ranks = np.flatnonzero(right) + 1

    expected = average_precision_score(right, -np.arange(len(right)))
    assert metrics.average_precision(ranks, len(ranks)) == pytest.approx(expected)


def test_the_equal_error_rate_of_two_bell_curves():
    impostors = np.random.default_rng(0).normal(size=50_000)

    rate = metrics.equal_error_rate(*metrics.detection_errors(impostors + 2, impostors))

    assert rate == pytest.approx(0.1587, abs=0.003)


def test_frames_near_a_true_switch_do_not_count():
    counts = metrics.frame_counts([Span(2, 6)], [Span(2.4, 4), Span(8, 9)], 10)

    np.testing.assert_allclose(counts, [[400, 100], [150, 150]], atol=2)


@given(st.integers(1, 200), st.data())
def test_the_interval_is_wilsons(total, data):
    hits = data.draw(st.integers(0, total))

    expected = binomtest(hits, total).proportion_ci(method="wilson")
    assert metrics.Share(hits, total).interval == pytest.approx(tuple(expected), abs=1e-4)


def test_rounding_never_claims_perfection():
    shares = [0, 0.0001, 0.063, 0.5, 0.996, 0.9999, 1]

    assert [*map(percent, shares)] == ["0%", "under 0.1%", "6.3%", "50%", "99.6%", "over 99.9%", "100%"]


def test_a_large_library_is_sampled_evenly_and_the_same_each_time():
    examples = [SimpleNamespace(singer=n % 3000 if n < 30_000 else n % 7, n=n) for n in range(50_000)]

    drawn = sampling.sample(sampling.by_singer(examples))

    assert [len(group) for group in drawn] == [10] * sampling.MOST_SINGERS
    assert drawn == sampling.sample(sampling.by_singer(examples))
