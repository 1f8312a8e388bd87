"""Intervals and scores of pooled folds, against SciPy and scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, RidgeClassifier

from arrayaudit.evaluation import evaluate, stratified_folds
from arrayaudit.evaluation.class_metrics import balanced_accuracy, log_loss
from arrayaudit.evaluation.protocols import copies_only
from arrayaudit.evaluation.statistics import accuracy_with_interval

NAMES = {"protocol": "leak-free", "design": "", "labels": "true", "fold": 0, "key": ""}


def folds_of(right, dataset="a", repeat=0, method="m"):
    calls = {"test": list(range(len(right))), "truth": [1] * len(right), "predicted": list(right)}
    return NAMES | calls | {"dataset": dataset, "repeat": repeat, "method": method}


def test_one_run_gets_the_exact_interval_and_repeats_do_not_narrow_it():
    right = [1] * 17 + [0] * 3
    expected = 100 * np.array([0.85, *binomtest(17, 20).proportion_ci()])
    for repeats in (1, 10):
        folds = pd.DataFrame([folds_of(right, repeat=repeat) for repeat in range(repeats)])
        np.testing.assert_allclose(accuracy_with_interval(folds, "method").iloc[0], expected)


def test_a_group_counts_as_one_trial():
    folds = pd.DataFrame([folds_of([1] * 16 + [0] * 4)])
    found = accuracy_with_interval(folds, "method", np.arange(20) // 2).iloc[0]
    np.testing.assert_allclose(found[["low", "high"]] / 100, binomtest(8, 10).proportion_ci())


def test_the_interval_of_a_mean_over_sets_covers_when_repeats_share_their_hard_samples():
    rng, sets, rows = np.random.default_rng(0), {"a": (30, 0.6), "b": (60, 0.9)}, []
    for trial in range(300):
        for name, (size, accuracy) in sets.items():
            ease = rng.beta(accuracy / 2, (1 - accuracy) / 2, size)
            rows += [folds_of(rng.random(size) < ease, name, repeat, trial) for repeat in range(3)]
    found = accuracy_with_interval(pd.DataFrame(rows), "method")
    assert ((found["low"] < 75) & (found["high"] > 75)).mean() >= 0.95
    assert (found["high"] - found["low"]).mean() < 25


def test_balanced_accuracy_and_log_loss(toy):
    data = toy(samples=40, shift=1.5)
    fits = evaluate({"toy": data}, {"m": LogisticRegression(C=0.1)}, stratified_folds(4))
    truth, predicted, scores = (np.concatenate(fits[c]) for c in ("truth", "predicted", "scores"))
    assert balanced_accuracy(fits).item() == pytest.approx(
        100 * metrics.balanced_accuracy_score(truth, predicted)
    )
    assert log_loss(fits) == pytest.approx(
        metrics.log_loss(truth, scores / scores.sum(1)[:, None]), abs=1e-4
    )


def test_the_log_loss_of_decision_values_is_near_a_guess_only_on_noise(toy):
    losses = [
        log_loss(
            evaluate(
                {"toy": toy(60, 8, shift=shift)}, {"m": RidgeClassifier()}, stratified_folds(4)
            )
        )
        for shift in (0, 6)
    ]
    assert losses[0] == pytest.approx(np.log(3), abs=0.1)
    assert losses[1] < 0.1


def test_a_group_and_its_copies_stay_in_one_fold(toy):
    data = toy()
    data.X.iloc[35] = data.X.iloc[0]
    data = replace(data, groups=pd.Series(np.arange(36) // 4))
    for split in stratified_folds(4, 3).splits(data):
        assert not set(split.train // 4) & set(split.test // 4)
        assert (0 in split.test) == (35 in split.test)


def test_a_copy_is_left_in_training_only_by_the_protocol_that_says_so(toy):
    data = toy()
    data.X.iloc[7] = 3 * data.X.iloc[2]
    for together, name, size in [(True, "leak-free", 34), (False, "as published", 35)]:
        splits = list(copies_only(together).splits(data))
        assert copies_only(together).name == name
        assert [(s.test.item(), len(s.train)) for s in splits] == [(2, size), (7, size)]
