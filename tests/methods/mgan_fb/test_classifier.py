import gc
import pickle

import numpy as np
import psutil
import pytest
from sklearn.linear_model import RidgeClassifier

from arrayaudit import MGANFBClassifier
from arrayaudit.methods.backend import Compiled
from arrayaudit.methods.mgan_fb import classifier, draws


def study(seed=0, sizes=(30, 15, 6)):
    """Each class has 20 raised genes, among 200."""
    y = np.repeat(list("abc"), sizes)
    raised = np.repeat([*"abc", *"-" * 7], 20) == y[:, None]
    return 100 + 10 * (np.random.default_rng(seed).normal(size=raised.shape) + 1.5 * raised), y


def fitted(**settings):
    return MGANFBClassifier(**{"random_state": 0} | settings).fit(*study())


@pytest.mark.parametrize(
    "settings",
    [{}, {"head": "bp"}, {"head": "tree on code"}, {"bundling": False}, {"encoder_decoder": False}],
    ids=str,
)
def test_learns_uneven_classes(settings):
    assert fitted(**settings).score(*study(1, (20, 20, 20))) > (
        0.7 if "tree on code" in settings.values() else 0.85
    )


def test_without_the_multi_class_softmax_the_discriminator_learns_no_class():
    best = [
        fitted(multiclass_softmax=on).history_["validation accuracy"].iloc[-1]
        for on in (True, False)
    ]
    assert best == pytest.approx([1, 1 / 3])


def test_the_losses_fall():
    history = fitted().history_[["encoding", "reconstruction", "classification"]]
    assert (history.iloc[-1] < 0.9 * history.iloc[0]).all()


@pytest.mark.parametrize(("patience", "max_rounds"), [(1, 20), (5, 20), (5, 3)])
def test_stops_when_the_validation_score_has_been_flat(patience, max_rounds):
    model = fitted(patience=patience, max_rounds=max_rounds, last_rounds=2, learning_rate=3e-5)
    best, flat, rounds = -1, 0, 0
    while flat < patience and rounds < max_rounds:
        score, rounds = model.history_["validation accuracy"].iloc[rounds], rounds + 1
        best, flat = (score, 0) if score >= best + 0.01 else (best, flat + 1)
    assert len(model.history_) == rounds + 2


def test_validation_samples_are_not_trained_on_before_the_stop(monkeypatch):
    X, y = study()
    shares = np.isin(np.arange(len(y)), [0, 30, 45]) / 3
    monkeypatch.setattr(draws, "validation_shares", lambda *_: shares)
    swapped = X.copy()  # which leaves every gene's scaling as it was
    swapped[[0, 30]] = X[[30, 0]]

    def losses(values, hold_out):
        model = MGANFBClassifier(max_rounds=2, last_rounds=0, hold_out=hold_out, random_state=0)
        return model.fit(values, y).history_["classification"]

    np.testing.assert_allclose(losses(X, True), losses(swapped, True), rtol=1e-3)
    assert not np.allclose(losses(X, False), losses(swapped, False), rtol=1e-2)


def test_generated_samples_are_of_their_class_and_in_the_datas_units():
    model, (X, y) = fitted(), study()
    for label in "abc":
        made = model.generate(label, 40, random_state=0).to_numpy()
        assert RidgeClassifier().fit(X, y).score(made, [label] * 40) > 0.9
        assert (made >= X.min(axis=0) - 1e-3).all() and (made <= X.max(axis=0) + 1e-3).all()
        assert len(np.unique(made, axis=0)) == 40
    with pytest.raises(ValueError, match="not one of the classes"):
        model.generate("z")


def test_generated_samples_even_out_the_classes_for_the_head(monkeypatch):
    seen = []
    monkeypatch.setattr(
        classifier, "fit_head", lambda kind, features, codes, rng: seen.append(codes)
    )
    fitted()
    assert np.bincount(seen[0]).tolist() == [30 * classifier.DROPOUT_COPIES] * 3


def test_a_prediction_does_not_depend_on_the_other_samples():
    model, X = fitted(head="bp"), study(1)[0]
    together = model.predict_proba(X)
    alone = np.vstack([model.predict_proba(row[None]) for row in X])
    among_outliers = model.predict_proba(np.vstack([1e4 * X[:7], X]))[7:]
    np.testing.assert_allclose(alone, together, atol=1e-6)
    np.testing.assert_allclose(among_outliers, together, atol=1e-6)


def test_the_seed_decides_the_model_and_a_later_fit_leaves_it_alone():
    first, X = fitted(head="bp"), study(1)[0]
    expected, other = first.predict_proba(X), fitted(head="bp", random_state=1).predict_proba(X)
    assert not np.allclose(other, expected)
    for model in (first, pickle.loads(pickle.dumps(first)), fitted(head="bp")):
        np.testing.assert_array_equal(model.predict_proba(X), expected)


def test_folds_share_their_traces_and_memory_stays_flat():
    def after(fits):
        for seed in range(fits):
            model = MGANFBClassifier(max_rounds=1, last_rounds=0, random_state=seed)
            model.fit(*study(seed, (30 + seed % 5, 15, 6)))
        gc.collect()
        return Compiled.traces, psutil.Process().memory_info().rss / 1e6

    (traces, memory), (traces_later, memory_later) = after(10), after(60)
    assert traces_later == traces
    assert memory_later - memory < 20
