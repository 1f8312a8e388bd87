from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier

from arrayaudit.evaluation import (
    by_run,
    evaluate,
    leave_one_out,
    original_split,
    own_score,
    random_splits,
    stratified_folds,
    train_on_everything,
)
from arrayaudit.evaluation.fold import fit_fold
from arrayaudit.methods.gsp import rivals
from arrayaudit.methods.gsp.search import GEPSelector, GSPSelector

SEARCHES = [GSPSelector, GEPSelector, *(getattr(rivals, name) for name in rivals.__all__)]
METHODS = {search.__name__: search().with_budget(120).with_classifier() for search in SEARCHES}


@pytest.mark.parametrize("folds", [2, 5, 10, 100])
def test_folds_are_stratified_and_test_each_sample_once(folds, toy):
    data = toy(samples=41, classes=9)
    for repeat in range(3):
        splits = [each for each in stratified_folds(folds, 3).splits(data) if each.repeat == repeat]
        assert sorted(np.concatenate([each.test for each in splits])) == list(range(41))
        assert all(sorted([*each.train, *each.test]) == list(range(41)) for each in splits)
        for label in data.y.unique():
            counts = [np.sum(each.labels[each.test] == label) for each in splits]
            assert max(counts) - min(counts) <= 1


@pytest.mark.parametrize("protocol", [stratified_folds(5, 10), stratified_folds(5, 10).shuffled()])
def test_duplicate_samples_stay_on_one_side(protocol, real):
    for split in protocol.splits(real("SRBCT")):
        assert (9 in split.test) == (72 in split.test) != (9 in split.train)


def test_repeats_differ_and_do_not_depend_on_how_many_there_are(toy):
    one, three = ([s.test.tolist() for s in stratified_folds(3, n).splits(toy())] for n in (1, 3))
    assert three[:3] == one != three[3:6]


def test_on_shuffled_labels_only_the_own_score_beats_chance(toy):
    data = {"toy": toy(samples=40, genes=500, classes=2)}
    methods = {
        "GSP": GSPSelector(max_evaluations=600).with_classifier(),
        "mABC": METHODS["MABCSelector"],
    }
    protocols = own_score(10).shuffled(), stratified_folds(4, 10).shuffled()
    accuracy = (
        by_run(evaluate(data, methods, *protocols))
        .groupby(["protocol", "method"])["accuracy"]
        .mean()
    )
    assert accuracy["as published"].min() > 70
    assert accuracy["leak-free"].between(40, 58).all()  # 400 coin flips: 50, give or take 2.5


@pytest.mark.parametrize("name", METHODS)
def test_a_held_out_sample_changes_nothing_that_was_fitted(name, toy):
    data = toy(shift=1.5)
    split = next(stratified_folds(3).splits(data))
    X, (changed, *_) = data.X.to_numpy(), split.test

    def fit(X, labels):
        outcome = fit_fold(
            clone(METHODS[name]), X, labels, split.train, split.test, split.seed, False
        )
        return outcome["columns"], outcome["details"], outcome["scores"][1:], outcome["scores"][0]

    relabelled = split.labels.copy()
    relabelled[split.test] = np.roll(relabelled[split.test], 1)
    assert fit(X, relabelled) == fit(X, split.labels)

    moved = X.copy()
    moved[changed] = 100 * X[changed] + 7
    moved[changed, 0] = np.nan
    assert fit(moved, split.labels)[:3] == fit(X, split.labels)[:3]


def test_that_comparison_would_catch_a_leak(toy):
    data = toy(shift=1.5)
    moved = replace(data, X=data.X.mul([100] + [1] * 35, axis=0))
    fits = [
        evaluate({"toy": each}, {"GSP": METHODS["GSPSelector"]}, own_score(1))
        for each in (data, moved)
    ]
    assert fits[0]["history"][0] != fits[1]["history"][0]


def test_leave_one_out_holds_out_each_profile_once(real):
    splits = list(leave_one_out().splits(real("SRBCT")))
    assert sorted(sample for split in splits for sample in split.test) == list(range(83))
    assert [split.test.tolist() for split in splits if len(split.test) > 1] == [[9, 72]]
    assert all(len(split.train) + len(split.test) == 83 for split in splits)


def test_the_original_split_is_the_studys(toy):
    data = toy()
    with pytest.raises(ValueError, match="no test set"):
        next(original_split().splits(data))
    study = replace(data, test=np.arange(36) >= 30)
    first, second = original_split(2).splits(study)
    assert first.test.tolist() == second.test.tolist() == list(range(30, 36))
    assert first.train.tolist() == study.training_part().y.index.tolist() == list(range(30))
    assert first.seed != second.seed


def test_random_splits_are_stratified_and_differ(toy):
    data = toy(samples=47, classes=2)
    splits = list(random_splits(25, 20).splits(data))
    assert {(len(split.train), len(split.test)) for split in splits} == {(22, 25)}
    assert {tuple(sorted(data.y[split.test].value_counts())) for split in splits} == {(12, 13)}
    assert len({tuple(split.test) for split in splits}) == 20
    with pytest.raises(ValueError, match="can't spare"):
        next(random_splits(47, 1).splits(data))


def test_training_on_everything_is_named_as_published_and_scores_memory(toy):
    protocols = train_on_everything(2), random_splits(0.2, 2)
    data, method = {"noise": toy(samples=100, shift=0)}, {"1-NN": KNeighborsClassifier(1)}
    runs = by_run(evaluate(data, method, *protocols)).groupby("protocol")
    assert runs["total"].min().tolist() == [20, 20]
    assert runs["accuracy"].min()["as published"] == 100
    assert runs["accuracy"].max()["leak-free"] < 70
