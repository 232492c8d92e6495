import numpy as np
import pytest
from numpy.testing import assert_allclose

from recognizer.methods.projections import FisherProjection, Ica, Pca


@pytest.mark.parametrize("shape", [(12, 200), (200, 12), (60, 80)])
def test_pca_agrees_with_a_singular_value_decomposition(shape):
    x = np.random.default_rng(0).normal(5, 1, shape) * np.linspace(1, 4, shape[1])
    _, singular, axes = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    pca = Pca(5).fit(x)
    assert_allclose(np.abs(axes[:5] @ pca.axes_), np.eye(5), atol=1e-8)
    assert_allclose(pca.variances_, singular[:5] ** 2 / (len(x) - 1))
    assert_allclose(pca.transform(x).var(axis=0, ddof=1), pca.variances_)


def test_pca_keeps_single_precision_and_only_the_axes_that_the_samples_span():
    x = np.tile(np.random.default_rng(0).normal(100, 30, (4, 500)), (3, 1)).astype(np.float32)
    pca = Pca(50).fit(x)
    assert pca.axes_.shape == (500, 3)
    assert pca.transform(x).dtype == np.float32
    assert_allclose(pca.transform(x) @ pca.axes_.T + pca.mean_, x, atol=1e-2)


@pytest.mark.parametrize("samples", [1, 3])
def test_pca_of_identical_samples_has_no_axes(samples):
    assert Pca(2).fit(np.ones((samples, 6))).transform(np.zeros((2, 6))).shape == (2, 0)


def test_fishers_axis_for_two_people_is_the_textbook_one():
    random = np.random.default_rng(1)
    labels = np.repeat([3, 8], 50)
    x = random.normal(size=(100, 4)) @ random.normal(size=(4, 4)) + (labels == 8)[:, None] * [1, 0, 2, 0]
    first, second = x[:50], x[50:]
    expected = np.linalg.solve(np.cov(first.T) + np.cov(second.T), second.mean(axis=0) - first.mean(axis=0))
    scores = FisherProjection(4, shrinkage=0).fit(x, labels).transform(x)
    assert scores.shape == (100, 1)
    assert abs(np.corrcoef(scores[:, 0], x @ expected)[0, 1]) == pytest.approx(1)


def test_fisher_copes_with_more_eigenfaces_than_the_within_person_scatter_spans():
    x = np.random.default_rng(2).normal(size=(10, 40))
    scores = FisherProjection(60).fit(x, np.repeat(np.arange(5), 2)).transform(x)
    assert scores.shape == (10, 4)
    assert np.abs(scores[::2] - scores[1::2]).max() < scores.std()


def test_ica_unmixes_independent_sources():
    random = np.random.default_rng(3)
    sources = np.c_[random.laplace(size=3000), random.uniform(size=3000), random.choice([-1, 1], 3000)]
    mixed = sources @ random.normal(size=(3, 7))
    correlations = np.corrcoef(sources.T, Ica(3).fit(mixed).transform(mixed).T)[:3, 3:]
    assert np.abs(correlations).max(axis=1).min() > 0.99
