import numpy as np
import pytest
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.model_selection import StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from arrayaudit import EnsembleNetClassifier


def plain_loop(X, y, X_new):
    """The same method, shortcut and settings, one resample and one network at a time."""
    rng, votes = np.random.default_rng(0), []
    clusters = KMeans(50, init="random", n_init=1, max_iter=20, random_state=0).fit_predict(
        scale(X).T
    )
    groups = [np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters)]
    for _ in range(100):
        rows = rng.integers(len(y), size=len(y))
        R, labels = X[rows], y[rows]
        ranked = stats.mannwhitneyu(R[labels == 0], R[labels == 1], method="asymptotic")
        by_rank = np.argsort(ranked.pvalue)[:30]
        t2 = np.nan_to_num(stats.ttest_ind(R[labels == 0], R[labels == 1])[0] ** 2)
        score = t2 / (t2 + len(y) - 2)
        better = sorted(groups, key=lambda genes, score=score: score[genes].mean())[25:]
        offered = np.concatenate([genes[np.argsort(-score[genes])[:2]] for genes in better])
        by_cluster = offered[np.argsort(-score[offered])[:30]]
        pca = PCA(15, random_state=0)
        for seen, new in [
            (R[:, by_rank], X_new[:, by_rank]),
            (pca.fit_transform(R), pca.transform(X_new)),
            (R[:, by_cluster], X_new[:, by_cluster]),
        ]:
            schedule = {"batch_size": len(y), "learning_rate_init": 0.02, "max_iter": 100}
            network = MLPClassifier(
                [10], "tanh", alpha=0.01 * len(y), n_iter_no_change=100, **schedule
            )
            votes.append(
                make_pipeline(StandardScaler(), network).fit(seen, labels).predict_proba(new)
            )
    return np.mean(votes, axis=0).argmax(axis=1)


def ours(X, y, X_new):
    return EnsembleNetClassifier(random_state=0).fit(X, y).predict(X_new)


@pytest.mark.filterwarnings("ignore")
def test_ensemble_against_a_plain_loop(real, timed, show):
    rows = {}
    for name in ["Colon", "Singh"]:
        dataset = real(name).training_part()
        X, y = dataset.X.to_numpy(), np.unique(dataset.y, return_inverse=True)[1]
        first, seconds = timed(ours, X, y, X)[0], timed(ours, X, y, X)[0]
        peer = timed(plain_loop, X, y, X)[0]
        folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(X, y))
        right = [
            sum(np.sum(method(X[a], y[a], X[b]) == y[b]) for a, b in folds)
            for method in (plain_loop, ours)
        ]
        rows[f"{name}, {len(y)} x {X.shape[1]}"] = {
            "plain loop, s": round(peer, 1),
            "ours, s": round(seconds, 2),
            "ratio": round(peer / seconds),
            "our first fit, s": round(first, 1),
            "right in 3-fold: loop": right[0],
            "ours": right[1],
        }
    table = show("A whole fit, and a prediction of its samples", rows)
    assert table["ratio"].min() >= 20
    assert (table["ours"] >= table["right in 3-fold: loop"] - 2).all()


def test_ensemble_on_larger_inputs(toy, timed, show):
    rows = {}
    for samples, genes in [(100, 20_000), (1000, 20_000), (100, 200_000)]:
        data = toy(samples, genes)
        X, y = data.X.to_numpy(), data.y.to_numpy()
        rows[f"{samples} x {genes}"] = {"seconds": round(timed(ours, X, y, X)[0], 1)}
    seconds = show("The ensemble at ten times the usual size, tracing included", rows)["seconds"]
    assert seconds.max() < 30 * seconds.min()
