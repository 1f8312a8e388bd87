import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from arrayaudit import loo_svm_predict
from arrayaudit.datasets.catalogue import expand
from arrayaudit.methods import loo
from arrayaudit.methods.loo import LeaveOneOutScorer


def refitted(X, y, C=1.0, tol=1e-5):
    return cross_val_predict(SVC(kernel="linear", C=C, tol=tol), X, y, cv=LeaveOneOut())


def blobs(sizes, genes, seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return rng.normal(size=(len(y), genes)) + rng.normal(size=(len(sizes), genes))[y], y


@pytest.mark.parametrize("name", expand(["GEMS"]))
def test_agrees_with_scikit_learn_on_real_genes(name, real):
    dataset, rng = real(name), np.random.default_rng(0)
    X, y = scale(dataset.X.to_numpy()), dataset.y.to_numpy(dtype=str)
    subsets = [X[:, rng.choice(X.shape[1], size, replace=False)] for size in (2, 4, 8, 16, 24, 32)]
    wrong = sum(np.sum(loo_svm_predict(S, y) != refitted(S, y, tol=1e-3)) for S in subsets)
    assert wrong <= 1  # of 300 to 1,200 predictions; `make bench` measures the rate


@pytest.mark.parametrize("C", [0.001, 0.1, 1, 30])
@pytest.mark.parametrize(("sizes", "genes"), [([12, 12], 2), ([9, 6, 7, 5], 3), ([8, 8, 8], 200)])
def test_agrees_from_all_at_bound_to_a_hard_margin(sizes, genes, C):
    X, y = blobs(sizes, genes, seed=genes)
    np.testing.assert_array_equal(loo_svm_predict(X, y, C), refitted(X, y, C))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("sizes", [[1, 8, 8], [2, 10], [2, 2, 1, 1, 6]])
def test_classes_of_one_or_two_samples(sizes, seed):
    X, y = blobs(sizes, 3, seed)
    np.testing.assert_array_equal(loo_svm_predict(X, y), refitted(X, y))


def test_a_lone_sample_gets_the_only_other_class():
    assert loo_svm_predict([[9], [0], [1], [2]], list("abbb")).tolist() == list("bbbb")


@pytest.mark.parametrize("sizes", [[6, 6], [7, 6], [4, 4, 5]])
def test_only_constant_genes(sizes):
    _, y = blobs(sizes, 1, 0)
    X = np.full((len(y), 2), 3.0)
    np.testing.assert_array_equal(loo_svm_predict(X, y), refitted(X, y))


@pytest.mark.parametrize("seed", range(5))
def test_duplicate_samples_and_constant_or_repeated_genes(seed):
    X, y = blobs([8, 7, 6], 3, seed)
    X = np.column_stack([X, X[:, 0], np.ones(len(y))])
    X, y = np.vstack([X, X[:8]]), np.concatenate([y, y[:6], (y[6:8] + 1) % 3])
    np.testing.assert_array_equal(loo_svm_predict(X, y), refitted(X, y))


@pytest.mark.parametrize("floor", [lambda Z: Z > 0, lambda Z: np.maximum(Z, 1)])
def test_every_subset_of_tied_values_gets_a_score(floor, real):
    srbct, rng = real("SRBCT"), np.random.default_rng(0)
    scorer = LeaveOneOutScorer(scale(floor(scale(srbct.X))), rng.permutation(srbct.y))
    errors = scorer.count_errors(rng.integers(2308, size=(1500, 5)), np.full(1500, 83))
    assert 50 < errors.mean() < 70  # chance, for four classes


def test_a_subset_that_defeats_the_pivots_goes_to_libsvm(monkeypatch):
    X, y = blobs([10, 14, 5], 6, 0)
    scorer, subsets = LeaveOneOutScorer(X, y), np.array([[0, 1, -1], [2, 3, 4], [5, -1, -1]])
    limits = np.array([29, 29, 1])
    expected, kernel = scorer.count_errors(subsets, limits), loo.leave_one_out

    def failing(profiles, gram, labels, starts, subsets, *rest):
        if np.isin(subsets, [3, 5]).any():
            raise ArithmeticError
        return kernel(profiles, gram, labels, starts, subsets, *rest)

    monkeypatch.setattr(loo, "leave_one_out", failing)
    np.testing.assert_array_equal(scorer.count_errors(subsets, limits), expected)
    np.testing.assert_array_equal(scorer.predict(subsets[1]), refitted(X[:, 2:5], y))


def test_raw_intensities_are_used_as_given(real):
    srbct = real("SRBCT")
    X, y = 1000 * srbct.X.to_numpy()[:, :150] + 5000, srbct.y.to_numpy(dtype=str)
    np.testing.assert_array_equal(loo_svm_predict(X, y), refitted(X, y))


@pytest.mark.parametrize("seed", range(10))
def test_the_order_of_samples_and_a_shift_of_genes_change_nothing(seed):
    X, y = blobs([10, 14, 5], 4, seed)
    order = np.random.default_rng(seed).permutation(len(y))
    np.testing.assert_array_equal(
        loo_svm_predict(X[order] + 1e4, y[order]), loo_svm_predict(X, y)[order]
    )


@pytest.mark.parametrize("genes", [5, 300])
def test_nearest_neighbour_agrees_with_scikit_learn(genes):
    X, y = blobs([10, 14, 5], genes, 0)
    X += np.random.default_rng(1).normal(scale=genes**0.3, size=X.shape)
    scorer = LeaveOneOutScorer(X, y, classifier="nearest_neighbour")
    expected = cross_val_predict(KNeighborsClassifier(1), X, y, cv=LeaveOneOut())
    np.testing.assert_array_equal(scorer.predict(np.arange(genes)), expected)


def test_giving_up_stops_at_one_error_over_the_limit():
    X, y = blobs([10, 14, 5], 12, 0)
    scorer, rng = LeaveOneOutScorer(X, y), np.random.default_rng(0)
    subsets = np.where(rng.random((60, 12)) < 0.3, np.arange(12), -1)
    subsets[:, 0] = 0
    errors = np.array([np.sum(loo_svm_predict(X[:, row[row >= 0]], y) != y) for row in subsets])
    limits = rng.integers(8, size=60)
    assert 0 < np.sum(errors > limits) < 60
    np.testing.assert_array_equal(
        scorer.count_errors(subsets, limits), np.minimum(errors, limits + 1)
    )


@pytest.mark.parametrize(
    ("X", "y", "C", "cause"),
    [
        ([[0], [np.nan]], [0, 1], 1, "NaN"),
        ([[0], [1]], [0, 0], 1, "1 class"),
        ([[0], [1]], [0, 1, 1], 1, "inconsistent"),
        ([[0], [1]], [0.5, 1.7], 1, "continuous"),
        ([[0], [1]], [0, 1], 0, "C must be"),
        (np.zeros((loo.MOST_SAMPLES + 2, 1)), [0, 1] * (loo.MOST_SAMPLES // 2 + 1), 1, "limit"),
    ],
)
def test_bad_input_is_named(X, y, C, cause):
    with pytest.raises(ValueError, match=cause):
        loo_svm_predict(X, y, C)
