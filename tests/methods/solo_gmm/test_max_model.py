"""The kernels against the papers' integrals, worked out numerically with none of the kernels' shortcuts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import norm
from sklearn.mixture import GaussianMixture

from vocalorg.methods.solo_gmm.channel import MASKED
from vocalorg.methods.solo_gmm.mixture import Mixture
from vocalorg.methods.solo_gmm.solo_voice import Singing, background_model, fit_voice, plain_mixture

seeds = st.integers(0, 2**32 - 1)


def mixture(rng, components, bands, *, centre=0.0):
    shape = (components, bands)
    weights = rng.dirichlet(np.full(components, 5.0))
    return Mixture.of(weights, centre + rng.normal(size=shape), rng.uniform(0.5, 2, shape))


def draw(rng, model, count):
    chosen = rng.choice(len(model.weights), count, p=model.weights / model.weights.sum())
    return rng.normal(model.means[chosen], np.sqrt(model.variances[chosen])).astype(np.float32)


def accompanied(rng, voice, background, count):
    return Singing(np.maximum(draw(rng, voice, count), draw(rng, background, count)), background)


def fit_of(singing, voice):
    return singing.log_likelihoods(voice.table[None])[0]


def integrals(v, voice, background):
    """Of 1, s and s² times N(s)·N(b), along the two half-lines on which max(s, b) = v (equation 4)."""
    below = np.linspace(v - 20, v, 4001)
    powers = np.arange(3)[:, None]
    heard = v**powers * norm.pdf(v, *voice) * norm.pdf(below, *background)
    hidden = below**powers * norm.pdf(below, *voice) * norm.pdf(v, *background)
    return np.trapezoid(heard + hidden, below)


def by_integration(frames, voice, background):
    """The mean log of equation 3, and the sums over frames in equations 10, 11 and 12."""
    logs, sums = [], 0
    for frame in frames.astype(float):
        terms = np.array(
            [
                [
                    [integrals(v, (ms, vs**0.5), (mb, vb**0.5)) for v, ms, vs, mb, vb in zip(frame, *s, *b)]
                    for b in zip(background.means, background.variances)
                ]
                for s in zip(voice.means, voice.variances)
            ]
        )
        joint = np.outer(voice.weights, background.weights) * terms[..., 0].prod(axis=2)
        logs.append(np.log(joint.sum()))
        sums += np.einsum("ij,ijdk->kid", joint / joint.sum(), terms / terms[..., :1])
    return np.mean(logs), sums[0, :, 0], sums[1], sums[2]


@pytest.mark.parametrize("bands", [1, 3, 5])
@pytest.mark.parametrize("loudness", [-3, 0, 3])
def test_equations_5_13_and_14_agree_with_numerical_integration(bands, loudness):
    rng = np.random.default_rng([bands, loudness + 3])
    voice, background = mixture(rng, 3, bands), mixture(rng, 2, bands, centre=loudness)
    singing = accompanied(rng, voice, background, 4)

    likelihood, counts, first, second = by_integration(singing.frames, voice, background)

    moments = singing.moments(voice)
    assert fit_of(singing, voice) == pytest.approx(likelihood, abs=1e-3)
    np.testing.assert_allclose(moments.counts, counts, atol=1e-3)
    np.testing.assert_allclose(moments.first, first, atol=2e-3)
    np.testing.assert_allclose(moments.second, second, atol=5e-3)


@given(seeds, st.integers(1, 140), st.floats(-30, 0))
def test_likelihood_stays_exact_for_frames_far_below_every_model(seed, count, shift):
    rng = np.random.default_rng(seed)
    voice, background = mixture(rng, 4, 32), mixture(rng, 3, 32)
    frames = accompanied(rng, voice, background, count).frames + np.float32(shift)
    v = frames[:, None, None].astype(float)
    s = voice.means[:, None], np.sqrt(voice.variances[:, None])
    b = background.means, np.sqrt(background.variances)

    bands = np.logaddexp(norm.logpdf(v, *s) + norm.logcdf(v, *b), norm.logpdf(v, *b) + norm.logcdf(v, *s))
    expected = logsumexp(bands.sum(axis=3), b=np.outer(voice.weights, background.weights), axis=(1, 2))

    assert fit_of(Singing(frames, background), voice) == pytest.approx(expected.mean(), rel=1e-4)


@given(seeds)
def test_likelihood_never_falls_under_em(seed):
    rng = np.random.default_rng(seed)
    singing = accompanied(rng, mixture(rng, 3, 6), mixture(rng, 2, 6), 300)
    start = mixture(rng, 3, 6)

    fits = [
        fit_of(singing, fit_voice([singing], [1], prior=start, relevance=1e-6, steps=n)) for n in range(8)
    ]

    assert np.diff(fits).min() > -1e-4
    assert fits[-1] > fits[0] + 0.05


def test_a_known_voice_is_recovered_from_under_two_different_backgrounds():
    rng = np.random.default_rng(0)
    means = np.array([[2, -1, 2, -1, 0, 0], [-1, 2, -1, 2, 0, 0]])
    voice = Mixture.of(np.array([0.3, 0.7]), means, np.ones((2, 6)))
    heard = [accompanied(rng, voice, mixture(rng, 2, 6, centre=-0.5), 6000) for _ in range(2)]
    plain = plain_mixture(np.concatenate([singing.frames for singing in heard]), 2)

    found = fit_voice(heard, [1, 1], prior=plain, relevance=1e-6, steps=150)

    order = np.argsort(found.weights)
    np.testing.assert_allclose(found.weights[order], voice.weights, atol=0.02)
    np.testing.assert_allclose(found.means[order], voice.means, atol=0.2)
    np.testing.assert_allclose(found.variances[order], voice.variances, atol=0.25)
    assert np.abs(plain.means[np.argsort(plain.weights)] - voice.means).max() > 0.8


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_an_empty_background_reduces_to_a_plain_gmm():
    rng = np.random.default_rng(1)
    start = mixture(rng, 3, 5)
    singing = Singing(draw(rng, mixture(rng, 3, 5), 500), Mixture.empty(5))
    weights = start.weights.astype(float)
    plain = GaussianMixture(
        3,
        covariance_type="diag",
        max_iter=3,
        tol=0,
        weights_init=weights / weights.sum(),
        means_init=start.means,
        precisions_init=1 / start.variances.astype(float),
    ).fit(singing.frames.astype(float))

    found = fit_voice([singing], [1], prior=start, relevance=1e-6, steps=3)

    expected = Mixture.of(plain.weights_, plain.means_, plain.covariances_)
    np.testing.assert_allclose(found.table, expected.table, atol=2e-3)
    assert fit_of(singing, found) == pytest.approx(plain.score(singing.frames), abs=1e-3)
    assert found.classify(singing.frames)[0] == pytest.approx(plain.score_samples(singing.frames), abs=1e-2)


@pytest.mark.parametrize(("frames", "components"), [(0, 0), (49, 0), (50, 8)])
def test_too_few_unsung_frames_mean_no_background_model(frames, components):
    unsung = np.random.default_rng(0).normal(size=(frames, 4)).astype(np.float32)

    assert len(background_model(unsung, np.zeros(4, bool)).weights) == components


@pytest.mark.parametrize("unsung", [0, 200])
def test_a_lost_band_favours_no_voice_and_teaches_none(unsung):
    rng = np.random.default_rng(2)
    lost = np.arange(32) >= 20
    voice = mixture(rng, 3, 32)
    frames, rest = (np.where(lost, MASKED, draw(rng, voice, count)) for count in (100, unsung))
    singing = Singing(frames, background_model(rest, lost))
    other = Mixture.of(voice.weights, voice.means - 3 * lost, voice.variances)

    found = fit_voice([singing], [1], prior=voice, relevance=1.0, steps=2)

    assert fit_of(singing, other) == pytest.approx(fit_of(singing, voice), abs=1e-3)
    np.testing.assert_allclose(found.means[:, lost], voice.means[:, lost], atol=1e-3)
    np.testing.assert_allclose(found.variances[:, lost], voice.variances[:, lost], atol=1e-3)
