import numpy as np
import pytest

from arrayaudit import loo_svm_predict
from arrayaudit.methods.fitness import BudgetSpent, Fitness, as_subsets
from arrayaudit.methods.gsp.search import GSPSelector
from arrayaudit.methods.loo import LeaveOneOutScorer


@pytest.fixture
def problem(toy):
    data = toy(genes=8, shift=1.5)
    return data.X.to_numpy(), data.y.to_numpy(dtype=str)


def equation_2(X, y, subset, r):
    genes, t = subset[subset >= 0], X.shape[1]
    accuracy = np.mean(loo_svm_predict(X[:, genes], y) == y)
    return 2 * r * accuracy + r * (t - len(genes)) / t


def test_cache_and_thresholds_never_change_equation_2(problem):
    fitness, rng = (
        Fitness(LeaveOneOutScorer(*problem), GSPSelector.smallness),
        np.random.default_rng(0),
    )
    outcomes = set()
    for _ in range(20):
        subsets = as_subsets(rng.integers(8, size=(30, 3)))
        r, at_least = rng.uniform(0.1, 1, 30), rng.uniform(0.5, 2, 30)
        exact = np.array([equation_2(*problem, *each) for each in zip(subsets, r, strict=True)])
        expected = np.where(exact >= at_least, exact, -np.inf)
        np.testing.assert_allclose(fitness(subsets, at_least, scale=2 * r), expected)
        outcomes |= set(np.isfinite(expected))
    assert outcomes == {True, False}
    assert fitness.evaluations <= 8 + 28 + 56


def test_a_tie_reaches_the_threshold(problem):
    fitness, subsets = Fitness(LeaveOneOutScorer(*problem), 0.5), np.arange(8)[:, None]
    values = Fitness(LeaveOneOutScorer(*problem), 0.5)(subsets)
    np.testing.assert_array_equal(fitness(subsets, values), values)


def test_empty_and_oversized_subsets_are_not_scored(problem):
    fitness = Fitness(LeaveOneOutScorer(*problem), 0.5, max_genes=2)
    values = fitness(np.array([[-1, -1, -1], [0, 1, 2], [1, -1, 0], [0, 1, -1]]))
    assert np.isfinite(values).tolist() == [False, False, True, True]
    assert fitness.evaluations == 1


def test_the_budget_is_exact_and_the_best_is_kept(problem):
    fitness = Fitness(LeaveOneOutScorer(*problem), 0.5, max_evaluations=3)
    with pytest.raises(BudgetSpent):
        fitness(np.array([[7, -1], [7, -1], [0, 1], [6, -1], [1, 2]]))
    assert fitness.evaluations == 3
    assert fitness.history[-1].genes.tolist() == [0, 1]
    assert fitness.history[-1].evaluations == 2
