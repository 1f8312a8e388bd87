import numpy as np
import pandas as pd
import pytest
from scikit_posthocs import posthoc_nemenyi_friedman
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from arrayaudit.evaluation import evaluate, stratified_folds
from arrayaudit.evaluation.class_metrics import over_classes, per_class, pooled_scores
from arrayaudit.evaluation.statistics import critical_difference, friedman


def test_measures_agree_with_scikit_learn(toy):
    fits = evaluate(
        {"toy": toy(samples=47, shift=2)}, {"m": LogisticRegression()}, stratified_folds(3)
    )
    truth, called, scores = (
        np.concatenate(fits[c].tolist()) for c in ["truth", "predicted", "scores"]
    )
    (tn, fp), (fn, tp) = metrics.multilabel_confusion_matrix(truth, called).transpose(1, 2, 0)
    expected = {
        "accuracy": metrics.accuracy_score(truth, called),
        "F1": metrics.f1_score(truth, called, average="macro"),
        "G-mean": np.cbrt(np.prod(tp / (tp + fn) * tn / (tn + fp))),
        "usual G-mean": np.cbrt(np.prod(metrics.recall_score(truth, called, average=None))),
        "AUC": metrics.roc_auc_score(truth, scores, multi_class="ovr"),
    }
    assert 0.4 < expected["accuracy"] < 0.95
    ours = over_classes(per_class(fits)).iloc[0][list(expected)] / 100
    assert ours.to_dict() == pytest.approx(expected)


def test_a_class_that_a_fold_never_saw_scores_lowest():
    folds = {"scores": [[[1, 2]], [[3, 4], [5, 6]]], "truth": [["c"], ["a", "b"]]}
    scores = pooled_scores(pd.DataFrame(folds | {"classes": [["a", "b"], ["a", "c"]]}))
    assert scores.to_numpy().tolist() == [[1, 2, -np.inf], [3, -np.inf, 4], [5, -np.inf, 6]]


def test_the_critical_difference_parts_the_pairs_that_nemenyis_test_does():
    scores = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 9)) + np.arange(9) / 2)
    ranks, p = friedman(scores)
    assert p < 0.05
    assert ranks.idxmin() > 6
    apart = np.abs(ranks.to_numpy() - ranks.to_numpy()[:, None]) > critical_difference(9, 8)
    assert apart.any()
    np.testing.assert_array_equal(apart, posthoc_nemenyi_friedman(scores) < 0.05)
