import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss

from arrayaudit import PanelClassifier
from arrayaudit.methods import baselines
from arrayaudit.methods.inner_folds import inner_folds
from arrayaudit.methods.panel import all_genes, selection
from arrayaudit.methods.panel.calibration import calibrate
from arrayaudit.methods.panel.training import Training


def study(samples, genes, shares, shift, seed=0, markers=4):
    """Log values, in which each class raises its own block of genes."""
    rng = np.random.default_rng(seed)
    y = np.searchsorted(np.cumsum(shares), rng.permutation(samples) / samples, side="right")
    X = np.random.default_rng(99).normal(8, 1.5, genes) + rng.normal(size=(samples, genes))
    for code in range(len(shares)):
        X[y == code, markers * code : markers * (code + 1)] += shift
    return X, y


@pytest.mark.parametrize(
    "form", [lambda X: X, lambda X: 2**X, lambda X: X - 8], ids=["logged", "raw", "centred"]
)
@pytest.mark.parametrize("shares", [[0.7, 0.3], [0.4, *[0.12] * 5]], ids=["two", "six"])
def test_it_finds_markers_for_every_class(form, shares):
    (X, y), (new, truth) = (study(n, 1500, shares, 2.5, seed=n) for n in (80, 300))
    model = PanelClassifier(max_genes=12, random_state=0).fit(form(X), y)
    assert model.get_support().sum() == 12
    assert set(range(len(shares))) <= set(model.ranking_ // 4)
    assert model.score(form(new), truth) > 0.85


def test_it_passes_over_copies_of_a_gene():
    rng, y = np.random.default_rng(0), np.arange(90) % 3
    strong = 3 * (y == 0) + rng.normal(size=90)
    near_copies = strong[:, None] + 0.1 * rng.normal(size=(90, 30))
    X = np.column_stack(
        [
            2 * (y == 1) + rng.normal(size=90),
            strong,
            strong,
            near_copies,
            rng.normal(size=(90, 200)),
        ]
    )
    assert 0 in PanelClassifier(max_genes=2).fit(X, y).ranking_
    assert not {1, 2} <= set(PanelClassifier(max_genes=100).fit(X, y).ranking_)


def test_prediction_reads_the_panel_alone():
    X, y = study(60, 300, [0.5, 0.5], 2)
    X = pd.DataFrame(2**X).add_prefix("g")
    model = pickle.loads(pickle.dumps(PanelClassifier(max_genes=5).fit(X, y)))
    names, expected = model.get_feature_names_out(), model.predict_proba(X)
    blanked = X.where(np.broadcast_to(model.get_support(), X.shape))
    for given in [X[names], X[names[::-1]], model.transform(X), blanked, X.iloc[:, ::-1]]:
        np.testing.assert_allclose(model.predict_proba(given), expected)
    np.testing.assert_allclose(model.predict_proba(X[:1]), expected[:1])
    with pytest.raises(ValueError, match=f"lacks these genes of the panel: {names[0]}"):
        model.predict(X.drop(columns=names[0]))


@pytest.mark.parametrize("max_genes", [20, None])
@pytest.mark.parametrize("shift", [0, 1])
def test_its_confidence_matches_its_accuracy(max_genes, shift):
    shares, gaps, losses = [0.6, 0.25, 0.15], [], []
    for seed in range(5):
        (X, y), (new, truth) = (study(n, 500, shares, shift, seed + n) for n in (100, 500))
        chances = PanelClassifier(max_genes=max_genes, random_state=0).fit(X, y).predict_proba(new)
        gaps.append(chances.max(axis=1).mean() - np.mean(chances.argmax(axis=1) == truth))
        losses.append(log_loss(truth, chances))
    assert abs(np.mean(gaps)) < 0.06
    assert np.mean(losses) < -np.dot(shares, np.log(shares)) + 0.05 - 0.2 * shift


def test_calibration_recovers_a_known_temperature():
    rng = np.random.default_rng(0)
    scores, shares = rng.normal(size=(5000, 3)), np.array([0.6, 0.3, 0.1])
    codes = (2 * scores + 0.5 * np.log(shares) + rng.gumbel(size=scores.shape)).argmax(axis=1)
    np.testing.assert_allclose(calibrate(scores, codes, shares), [2, 0.5], atol=0.1)


def test_with_no_shrinkage_the_panels_model_is_scikit_learns_discriminant(monkeypatch):
    monkeypatch.setattr(selection, "SHRINK_TO_FIT", 0)
    monkeypatch.setattr(selection, "VARIANCE_FLOOR", 0)
    X, y = study(3000, 12, [0.5, 0.3, 0.2], 0.7)
    model = selection.fit_panel(Training(X.astype("f4"), y, np.ones(12, "f4")), 6)
    ours = X[:, model.genes] @ model.weights + model.bias
    theirs = (
        LinearDiscriminantAnalysis().fit(X[:, model.genes], y).decision_function(X[:, model.genes])
    )
    np.testing.assert_allclose(ours - ours[:, :1], theirs - theirs[:, :1], atol=0.05)


def test_the_all_gene_model_is_scikit_learns_ridge_on_weighted_genes():
    X, y = study(40, 100, [0.5, 0.3, 0.2], 1)
    model = all_genes.fit_all_genes(Training(X.astype("f4"), y, np.ones(100, "f4")))
    z = (X - X.mean(axis=0)) / X.std(axis=0)
    for code in range(3):
        weighted = z * z[y == code].mean(axis=0)
        ridge = Ridge(all_genes.PENALTY * np.sum(weighted**2) / 40).fit(weighted, y == code)
        np.testing.assert_allclose(
            (X @ model.weights + model.bias)[:, code], ridge.predict(weighted), atol=1e-3
        )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("max_genes", [1, 20, None])
def test_awkward_input(max_genes):
    X, y = study(21, 30, [0.5, 0.5], 4)
    X[:, 20], X[:, 21], X[3, :4], y[0] = 7, np.nan, np.nan, 2  # class 2 has one sample
    X[:, 22] = y == 1
    model = PanelClassifier(max_genes=max_genes).fit(X, y)
    assert model.score(X, y) > 0.9
    assert max_genes is None or not model.get_support()[[20, 21]].any()
    for values, labels in [(np.zeros((6, 4)), [0, 1] * 3), (X[1:3], [0, 1])]:
        chances = PanelClassifier(max_genes=max_genes).fit(values, labels).predict_proba(values)
        np.testing.assert_allclose(chances.sum(axis=1), 1)


def test_the_unit_of_the_values_changes_nothing():
    X, y = study(50, 200, [0.5, 0.5], 1)
    one, other = (PanelClassifier(random_state=0).fit(unit * 2**X, y) for unit in (1, 1e-6))
    np.testing.assert_allclose(one.predict_proba(2**X), other.predict_proba(1e-6 * 2**X), atol=1e-3)


def test_inner_folds_keep_every_class_in_training():
    codes = np.array([0] * 9 + [1, 1, 2])
    splits = list(inner_folds(codes, 4, np.random.default_rng(0)))
    assert all(set(codes[train]) == {0, 1, 2} for train, _ in splits)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(11))


@pytest.mark.parametrize(
    "sparse", [baselines.SparseRegression(), baselines.ShrunkenCentroids(random_state=0)]
)
def test_a_sparse_baseline_uses_just_the_genes_that_it_names(sparse):
    (X, y), (new, truth) = (study(n, 400, [0.4, 0.3, 0.3], 2.5, seed=n) for n in (60, 200))
    model = baselines.prepared(sparse).fit(X, y)
    used = model[-1].get_support()
    assert model.score(new, truth) > 0.9
    assert used[:12].sum() >= 6
    assert used.sum() < 200
    assert (model.predict(np.where(used, new, 0)) == model.predict(new)).all()


def test_elimination_keeps_the_genes_that_a_plain_loop_over_svms_keeps():
    X, y = study(40, 60, [0.4, 0.3, 0.3], 1)
    X, kept = (X - X.mean(axis=0)) / X.std(axis=0), np.arange(60)
    while len(kept) > 5:
        svms = baselines.linear_svm().fit(X[:, kept], y).estimators_
        weights = sum(svm.coef_[0] ** 2 for svm in svms)
        kept = kept[np.argsort(-weights)[: max(int(0.9 * len(kept)), 5)]]
    ours = baselines.RecursiveElimination(genes=5).fit(X, y).get_support(indices=True)
    assert ours.tolist() == sorted(kept)
