import random
import time
from contextlib import suppress

import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn_genetic import GAFeatureSelectionCV

from arrayaudit import GSPSelector
from arrayaudit.methods.gsp import rivals
from arrayaudit.methods.loo import LeaveOneOutScorer
from arrayaudit.methods.selector import informative_genes

PEER_SECONDS = 30


class TimeUp(Exception):
    pass


def peer_search(X, y):
    """sklearn-genetic-opt on GSP's filter and fitness: (seconds, accuracy) per distinct subset."""
    genes, t = informative_genes(X, y)[0], X.shape[1]
    log, started = [], time.perf_counter()

    def fitness(svm, X, y):
        return np.mean(svm.predict(X) == y) + 0.5 * (t - X.shape[1]) / t

    class Logged(GAFeatureSelectionCV):
        def evaluate(self, individual):
            if time.perf_counter() - started > PEER_SECONDS:
                raise TimeUp
            merit, size = result = super().evaluate(individual)
            if len(self.fitness_cache) > len(log):
                log.append((time.perf_counter() - started, merit - 0.5 * (t - size) / t))
            return result

    random.seed(0)
    # Its first members have `max_features` genes on average. The penalty for more is then lifted.
    search = Logged(SVC(kernel="linear"), LeaveOneOut(), fitness, max_features=16, verbose=False)
    search._register = lambda register=search._register: (
        register(),
        setattr(search, "max_features", 32),
    )
    with suppress(TimeUp):
        search.fit(X[:, genes], y)
    return np.array(log)


@pytest.mark.filterwarnings("ignore:A class named")
def test_gsp_against_sklearn_genetic_opt(real, timed, show, monkeypatch):
    rows = {}
    for name in ["SRBCT", "Brain_Tumor1", "11_Tumors"]:
        dataset = real(name)
        X, y = dataset.X.to_numpy(), dataset.y.to_numpy(dtype=str)
        peer = peer_search(scale(X), y)
        peer_rate, (peer_seconds, peer_best) = len(peer) / peer[-1, 0], peer[peer[:, 1].argmax()]
        seconds, gsp = timed(GSPSelector(random_state=0).fit, X, y)
        as_good = gsp.history_.query(f"accuracy >= {peer_best - 1e-9}")["seconds"].min()
        with monkeypatch.context() as never_giving_up:
            count = LeaveOneOutScorer.count_errors
            never_giving_up.setattr(
                LeaveOneOutScorer,
                "count_errors",
                lambda self, subsets, most: count(self, subsets, 0 * most + self.n_samples),  # noqa: B023
            )
            slow_seconds, slow = timed(GSPSelector(random_state=0).fit, X, y)
        rows[name] = {
            "peer, subsets/s": round(peer_rate, 1),
            "GSP, subsets/s": round(gsp.n_evaluations_ / seconds),
            "ratio": round(gsp.n_evaluations_ / seconds / peer_rate),
            "ratio, never giving up": round(slow.n_evaluations_ / slow_seconds / peer_rate),
            "peer's best, %": round(100 * peer_best, 1),
            "peer there, s": round(peer_seconds, 1),
            "GSP there, s": round(as_good, 2),
        }
    assert show(f"A whole search; the peer gets {PEER_SECONDS} s", rows)["ratio"].min() >= 150


def test_gsp_score_and_where_its_time_goes(gems, timed, show):
    rows = {}
    for name, dataset in gems.items():
        runs = [
            timed(GSPSelector(random_state=seed).fit, dataset.X, dataset.y) for seed in range(5)
        ]
        set_up = timed(GSPSelector(max_evaluations=1).fit, dataset.X, dataset.y)[0]
        seconds, kernel, score, genes = np.mean(
            [(s, g.kernel_seconds_, g.loocv_accuracy_, g.support_.sum()) for s, g in runs], axis=0
        )
        rows[name] = {
            "own score, %": round(100 * score, 1),
            "genes": genes,
            "seconds": round(seconds, 2),
            "scaling and filter": round(set_up, 2),
            "kernel": round(kernel, 2),
            "operators and cache": round(seconds - set_up - kernel, 2),
        }
    table = show("GSP with its defaults, means of five seeds", rows)
    print(table.mean().round(2).to_string())
    assert table["own score, %"].mean() >= 98
    assert table["genes"].mean() <= 12
    assert table["seconds"]["SRBCT"] < 10
    assert (table["operators and cache"] <= table["kernel"]).all()


def test_gsp_rivals_on_wide_subsets(real, timed, show):
    rows = {}
    for name in ["Brain_Tumor2", "11_Tumors"]:
        dataset = real(name)
        X, y = scale(dataset.X.to_numpy()), dataset.y.to_numpy(dtype=str)
        for label, search, classifier in [
            ("GA", rivals.GASelector(random_state=0), SVC(kernel="linear")),
            ("IBPSO", rivals.IBPSOSelector(random_state=0), KNeighborsClassifier(1)),
        ]:
            seconds = timed(search.fit, X, y)[0] / search.n_evaluations_
            panel = X[:, search.support_]
            peer = timed(lambda: cross_val_score(classifier, panel, y, cv=LeaveOneOut()))[0]  # noqa: B023
            rows[f"{label} on {name}"] = {
                "genes chosen": panel.shape[1],
                "ours, ms": round(1000 * seconds, 2),
                "scikit-learn, ms": round(1000 * peer),
                "ratio": round(peer / seconds),
            }
    assert show("One wide subset, operators included", rows)["ratio"].min() >= 50
