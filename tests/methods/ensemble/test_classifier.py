import gc

import numpy as np
import psutil
import pytest
from sklearn.model_selection import cross_val_score

from arrayaudit import EnsembleNetClassifier
from arrayaudit.methods.ensemble import classifier
from arrayaudit.methods.ensemble.views import RandomGenes, RankSumGenes


def small(**settings):
    return EnsembleNetClassifier(**{"n_resamples": 10, "random_state": 0} | settings)


def test_learns_colon_and_nothing_from_shuffled_labels(real):
    colon = real("Colon")
    assert cross_val_score(small(), colon.X, colon.y).mean() > 0.78
    shuffled = np.random.default_rng(0).permutation(colon.y)
    model = EnsembleNetClassifier(random_state=0).fit(colon.X, shuffled)
    assert model.oob_score_ < 0.7 < 0.85 < model.score(colon.X, shuffled)


def test_the_vote_is_the_mean_of_the_views(toy):
    data = toy()
    model = small().fit(data.X, data.y)
    views = model.view_confidence(data.X)
    assert list(views) == ["rank-sum", "PCA", "clustering"]
    np.testing.assert_allclose(model.predict_proba(data.X), np.mean(list(views.values()), axis=0))


def test_hard_votes_are_counts(toy):
    data = toy(shift=1)
    votes = 10 * small(voting="hard").fit(data.X, data.y).predict_proba(toy(seed=1).X)
    np.testing.assert_allclose(votes, votes.round(), atol=1e-9)
    assert len(np.unique(votes.round())) > 4


def test_only_resamples_without_a_sample_vote_on_it(toy):
    data = toy()
    model = small(n_resamples=1).fit(data.X, data.y)
    left_out = model.committees_[0].counts[0] == 0
    assert np.isnan(model.oob_decision_function_[~left_out]).all()
    np.testing.assert_allclose(
        model.oob_decision_function_[left_out], model.predict_proba(data.X[left_out])
    )
    assert model.oob_score_ == model.score(data.X[left_out], data.y[left_out])


def test_gene_frequency_names_the_planted_genes(toy):
    data = toy(genes=300, shift=5)
    views = {"top": RankSumGenes(n_genes=3), "any": RandomGenes(n_genes=3)}
    frequency = small(views=views).fit(data.X, data.y).gene_frequency_
    assert set(frequency["top"].nlargest(3).index) == {"g0", "g1", "g2"}
    assert frequency.sum().round(9).tolist() == [3, 3]
    assert frequency["any"].max() < 0.4


def test_missing_values_get_the_training_mean(toy):
    data, new = toy(), toy(seed=1).X
    holes = np.random.default_rng(0).random(data.X.shape) < 0.1
    X = data.X.mask(holes).assign(g39=np.nan)
    means = X.mean().fillna(0)
    ours = small().fit(X, data.y).predict_proba(new.mask(holes))
    filled = small().fit(X.fillna(means), data.y).predict_proba(new.mask(holes).fillna(means))
    np.testing.assert_allclose(ours, filled, atol=1e-4)


@pytest.mark.parametrize("resampling", ["bagging", "boosting", "none"])
def test_few_samples_and_a_class_that_resamples_lack(resampling, toy):
    data = toy(samples=7, classes=2, shift=12)
    y = data.y.copy()
    y[6] = "rare"
    model = small(resampling=resampling).fit(data.X, y)
    lacking = [(committee.counts[:, 6] == 0).any() for committee in model.committees_]
    assert any(lacking) or resampling != "bagging"
    np.testing.assert_allclose(model.predict_proba(data.X).sum(axis=1), 1)
    assert model.predict(data.X[:6]).tolist() == y[:6].tolist()


def test_boosting_draws_its_errors_more_often(toy):
    data = toy(samples=60, genes=3, classes=2, shift=2)
    model = small(resampling="boosting", n_resamples=2, steps=20).fit(data.X, data.y)
    first, second = model.committees_
    wrong = (
        model.classes_[first.confidence(data.X.to_numpy()).mean(axis=(0, 1)).argmax(1)] != data.y
    )
    assert wrong.mean() < 0.2
    assert second.counts[0, wrong].sum() == pytest.approx(30, abs=10)  # half of the weight


def test_batches_change_nothing(toy, monkeypatch):
    data = toy()
    monkeypatch.setattr(classifier, "COMMITTEE_SIZE", 10)
    model = small(n_resamples=20).fit(data.X, data.y)
    whole, oob = model.predict_proba(data.X), model.oob_decision_function_
    monkeypatch.setattr(classifier, "BATCH", 7)
    np.testing.assert_allclose(model.fit(data.X, data.y).predict_proba(data.X), whole)
    np.testing.assert_allclose(model.oob_decision_function_, oob)


def test_a_bad_setting_of_a_view_is_named(toy):
    data = toy()
    with pytest.raises(ValueError, match=r"^n_genes"):
        small(views={"none": RankSumGenes(n_genes=0)}).fit(data.X, data.y)


def test_200_fits_share_their_traces_and_memory_stays_flat(toy):
    from arrayaudit.methods.backend import Compiled

    def after(fits):
        for seed in range(fits):
            data = toy(samples=34 + seed % 3, seed=seed)
            small(random_state=seed).fit(data.X, data.y)
        gc.collect()
        return Compiled.traces, psutil.Process().memory_info().rss / 1e6

    (traces, memory), (traces_later, memory_later) = after(20), after(200)
    assert traces_later == traces
    assert memory_later - memory < 20
