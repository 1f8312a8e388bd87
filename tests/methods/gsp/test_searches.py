import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from arrayaudit.methods.gsp import rivals
from arrayaudit.methods.gsp.search import GEPSelector, GSPSelector
from arrayaudit.methods.loo import LeaveOneOutScorer

SEARCHES = [
    GSPSelector(population_size=15),
    GEPSelector(population_size=40),
    rivals.GASelector(),
    rivals.PSOSelector(),
    rivals.IBPSOSelector(),
    rivals.IGGASelector(),
    rivals.IGISSOSelector(),
    rivals.EPSOSelector(top_genes=60),
    rivals.MABCSelector(),
]
each_search = pytest.mark.parametrize("search", SEARCHES, ids=lambda search: type(search).__name__)
PLANTED, DECOYS, NOISE, BUDGET = 7, 53, 140, 1500


def planted_problem(seed):
    """Each planted gene marks one class. The decoys pass any filter, but all say the same thing."""
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(PLANTED + 2), 7)
    marked = rng.permutation([*range(PLANTED), *[PLANTED] * DECOYS, *[-1] * NOISE])
    return rng.normal(size=(len(y), len(marked))) + 6 * (y[:, None] == marked), y, marked


def best_random_panel(X, y, pool, size, classifier):
    """Random search with the same classifier and budget, among panels of the same size."""
    rng = np.random.default_rng(0)
    panels = rng.permuted(np.tile(pool, (BUDGET, 1)), axis=1)[:, :size]
    scorer = LeaveOneOutScorer(scale(X), y, classifier=classifier)
    return panels[scorer.count_errors(panels, np.full(BUDGET, len(y))).argmin()]


@each_search
def test_finds_planted_genes_better_than_random_search(search):
    ours = blind = 0
    for seed in range(6):
        X, y, marked = planted_problem(seed)
        panel = search.with_budget(BUDGET).set_params(random_state=seed).fit(X, y).get_support(True)
        # Random search gets a perfect filter too, except against IBPSO, which has none, and EPSO,
        # which picks genes by its filter alone and steers only their number.
        unfiltered = isinstance(search, rivals.IBPSOSelector | rivals.EPSOSelector)
        pool = np.flatnonzero((marked >= 0) | unfiltered)
        control = best_random_panel(X, y, pool, len(panel), search.classifier)
        ours += np.isin(marked[panel], range(PLANTED)).sum()
        blind += np.isin(marked[control], range(PLANTED)).sum()
    assert ours > blind


@each_search
@pytest.mark.parametrize("cap", [1, 3])
def test_the_cap_and_the_budget_are_hard(search, cap, toy):
    data = toy(genes=200)
    fitted = clone(search).set_params(max_genes=cap, max_evaluations=50, random_state=0)
    assert 1 <= fitted.fit(data.X, data.y).get_support().sum() <= cap
    assert fitted.n_evaluations_ <= 50


@each_search
def test_runs_on_noise_and_on_constant_genes(search, toy):
    data = toy(genes=5, shift=0)
    for X in (data.X, 0 * data.X):
        assert search.with_budget(40).set_params(random_state=0).fit(X, data.y).get_support().any()


def test_a_larger_budget_lifts_the_limit_on_rounds():
    problem = planted_problem(0)[:2]
    assert rivals.GASelector(random_state=0).fit(*problem).n_evaluations_ <= 420
    assert rivals.GASelector(random_state=0).with_budget(900).fit(*problem).n_evaluations_ == 900


def test_gsp_on_srbct(real):
    srbct = real("SRBCT")
    selector = GSPSelector(random_state=0).fit(srbct.X, srbct.y)
    genes = selector.get_feature_names_out()
    assert len(genes) <= 6
    assert selector.loocv_accuracy_ >= 0.98
    np.testing.assert_array_equal(selector.transform(srbct.X), srbct.X[genes])

    refitted = cross_val_predict(
        SVC(kernel="linear"), scale(srbct.X[genes]), srbct.y, cv=LeaveOneOut()
    )
    assert selector.loocv_predictions_.tolist() == refitted.tolist()

    history = selector.history_
    assert history["evaluations"].is_monotonic_increasing
    assert history["accuracy"].is_monotonic_increasing
    assert history.iloc[-1][["accuracy", "n_genes"]].tolist() == [
        selector.loocv_accuracy_,
        len(genes),
    ]


def test_the_seed_decides_the_panel_and_units_do_not(real):
    colon = real("Colon")

    def panel(X, seed):
        return (
            GSPSelector(max_evaluations=500, random_state=seed)
            .fit(X, colon.y)
            .get_support(True)
            .tolist()
        )

    assert panel(colon.X, 1) == panel(colon.X * 1024, 1) != panel(colon.X, 2)


@pytest.mark.parametrize(
    "change",
    [
        {"weighted_terminals": False},
        {"mutation": "random"},
        {"mutation": "weakest"},
        {"recombination": "random"},
        {"redraw_r": True},
    ],
)
def test_each_ablation_changes_the_search(change, real):
    srbct, whole = real("SRBCT"), GSPSelector(max_evaluations=6000, random_state=0)
    histories = [
        search.fit(srbct.X, srbct.y).fit_details()["history"]
        for search in (whole, clone(whole).set_params(**change))
    ]
    assert histories[0] != histories[1]


def test_missing_values_are_imputed(toy):
    data = toy(shift=6)
    X = data.X.mask(np.random.default_rng(0).random(data.X.shape) < 0.03).assign(g39=np.nan)
    model = GSPSelector(max_evaluations=100, random_state=0).with_classifier().fit(X, data.y)
    assert model.score(X, data.y) > 0.85


@pytest.mark.parametrize(
    "setting",
    [
        {"max_genes": 0},
        {"max_genes": 2.5},
        {"mutation": "wild"},
        {"patience": None},
        {"C": -1},
        {"C": "1"},
    ],
)
def test_a_bad_setting_is_named(setting, toy):
    data = toy()
    with pytest.raises((ValueError, TypeError), match=rf"^{next(iter(setting))}\b"):
        GSPSelector(**setting).fit(data.X, data.y)
