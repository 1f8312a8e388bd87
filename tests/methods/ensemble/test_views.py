import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest

from arrayaudit.methods.ensemble import training_set, views
from arrayaudit.methods.ensemble.training_set import TrainingSet


def same_up_to_sign(ours, theirs):
    signs = np.sign((ours * theirs).sum(axis=0))
    np.testing.assert_allclose(ours * signs, theirs, atol=1e-7 * np.abs(theirs).max())


def test_rank_sum_genes_are_scipys_top_genes(real):
    colon = real("Colon")
    tumour = colon.y == "tumour"
    p = stats.mannwhitneyu(colon.X[tumour], colon.X[~tumour], method="asymptotic").pvalue
    view = views.RankSumGenes().fit(colon.X, colon.y)
    chosen = view.get_support()
    assert chosen.sum() == 30
    assert p[chosen].max() <= p[~chosen].min()
    np.testing.assert_array_equal(view.transform(colon.X), colon.X[view.get_feature_names_out()])


def test_the_t_test_settles_ties_in_rank():
    X = np.array([[0, 0, 0], [4, 1, 3], [5, 9, 6], [9, 10, 9]])
    assert views.RankSumGenes(n_genes=1).fit(X, list("aabb")).get_support(True).tolist() == [1]


def test_components_of_new_samples_are_scikit_learns(real):
    colon = real("Colon")
    ours = views.PrincipalComponents().fit(colon.X[:40], colon.y[:40]).transform(colon.X[40:])
    same_up_to_sign(ours, PCA(15, svd_solver="full").fit(colon.X[:40]).transform(colon.X[40:]))


def test_components_of_each_resample_are_scikit_learns(toy):
    X, rng = toy().X.to_numpy(), np.random.default_rng(0)
    counts = rng.multinomial(36, np.full(36, 1 / 36), 4)
    fitted = views.PrincipalComponents().fit_resamples(TrainingSet(X, None, rng), counts)
    for ours, count in zip(fitted.features(X), counts, strict=True):
        same_up_to_sign(ours.T, PCA(15).fit(np.repeat(X, count, axis=0)).transform(X))


def test_components_past_the_rank_are_0(toy):
    data = toy()
    scores = views.PrincipalComponents().fit(data.X[:6], data.y[:6]).transform(data.X)
    assert np.abs(scores).max(axis=0).astype(bool).tolist() == [True] * 5 + [False] * 10


def test_with_no_mask_or_limit_clustering_is_the_f_test(toy):
    data = toy(genes=200)
    ours = views.MaskedClusterGenes(masked_share=0, per_cluster=200).fit(data.X, data.y)
    np.testing.assert_array_equal(
        ours.get_support(), SelectKBest(k=30).fit(data.X, data.y).get_support()
    )


def four_pathways():
    """Ten genes follow each pathway. The first two pathways tell the classes apart."""
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    pathways = rng.normal(size=(200, 4)) + y[:, None] * [2, 1.5, 0, 0]
    return np.repeat(pathways, 10, axis=1) + rng.normal(scale=0.05, size=(200, 40)), y


def test_a_cluster_holds_genes_that_vary_together_whatever_their_units():
    X = four_pathways()[0] * np.tile([1, 1000], 20) + np.tile([0, 0, 50, 50], 10)
    clusters = training_set.cluster_genes(X, 16, np.random.default_rng(0))
    assert len(set(zip(clusters, np.arange(40) // 10, strict=True))) == len(set(clusters))


@pytest.mark.parametrize(("recluster", "clusterings"), [(False, 1), (True, 3)])
def test_few_genes_come_from_each_cluster_and_none_from_a_masked_one(
    recluster, clusterings, monkeypatch
):
    calls = []
    for module in (views, training_set):
        monkeypatch.setattr(
            module, "cluster_genes", lambda *_: calls.append(1) or np.arange(40) // 10
        )
    training, counts = TrainingSet(*four_pathways(), None), np.ones((3, 200), dtype=int)

    def pathways_of(n_genes):
        view = views.MaskedClusterGenes(n_genes=n_genes, recluster=recluster)
        return (view.fit_resamples(training, counts).genes[-1] // 10).tolist()

    assert pathways_of(4) == [0, 0, 1, 1]
    assert len(calls) == clusterings
    assert pathways_of(6) == [0, 0, 0, 0, 1, 1]  # the best other genes fill the places left


def test_joined_views_are_the_papers_75_features(toy):
    data = toy(genes=100)
    assert views.JoinedViews().fit_transform(data.X, data.y).shape == (36, 75)
