import numpy as np
import pytest
from scipy import stats

from arrayaudit.methods.gene_statistics import mean_separation, rank_separation, sorted_genes


def kruskal_share(X, codes, counts):
    return rank_separation(sorted_genes(X), codes, counts)


def resampled(classes, seed):
    """Tied values, and resamples of which the first lacks a class."""
    rng = np.random.default_rng(seed)
    codes = np.arange(30) % classes
    X = (rng.normal(size=(30, 12)) + 0.3 * codes[:, None]).round(1) + 1000
    counts = rng.multinomial(30, np.full(30, 1 / 30), 5)
    if classes > 2:
        counts[0, codes == 1] = 0
    return X, codes, counts


def groups(X, codes, count):
    rows = np.repeat(np.arange(len(X)), count)
    return [X[rows][codes[rows] == code] for code in np.unique(codes[rows])]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("classes", [2, 4])
def test_agree_with_scipy_on_each_resample_written_out(classes, seed):
    X, codes, counts = resampled(classes, seed)
    both = kruskal_share(X, codes, counts), mean_separation(X, codes, counts)
    for count, of_ranks, of_means in zip(counts, *both, strict=True):
        parts, n = groups(X, codes, count), count.sum()
        f = of_means / (1 - of_means) * (n - len(parts)) / (len(parts) - 1)
        np.testing.assert_allclose((n - 1) * of_ranks, stats.kruskal(*parts)[0], atol=1e-9)
        np.testing.assert_allclose(f, stats.f_oneway(*parts)[0], atol=1e-7)
        if classes == 2:
            p = stats.mannwhitneyu(*parts, use_continuity=False, method="asymptotic").pvalue
            np.testing.assert_allclose(stats.chi2.sf((n - 1) * of_ranks, 1), p)
            np.testing.assert_allclose(f, stats.ttest_ind(*parts)[0] ** 2, atol=1e-7)


@pytest.mark.parametrize("statistic", [mean_separation, kruskal_share])
def test_a_gene_or_a_class_that_is_constant_in_a_resample_scores_0(statistic):
    X, codes = np.array([[0.1], [0.1], [0.1], [7.0]]), np.array([0, 0, 1, 1])
    np.testing.assert_allclose(
        statistic(X, codes, np.array([[1, 2, 1, 0], [0, 0, 3, 1]])), 0, atol=1e-12
    )
