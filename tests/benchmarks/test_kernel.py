from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from libsvm import svmutil
from scipy.stats import gmean
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from arrayaudit import loo_svm_predict
from arrayaudit.methods.selector import informative_genes

SIZES = [2, 3, 4, 6, 8, 12, 16, 24, 32]


def problems(dataset, kind, rounds):
    """z-scored subsets of each size, and the labels."""
    rng = np.random.default_rng(2027)
    X, y = scale(dataset.X.to_numpy()), np.unique(dataset.y, return_inverse=True)[1]
    pool = informative_genes(X, y)[0] if kind == "informative" else np.arange(X.shape[1])
    subsets = [X[:, rng.choice(pool, size, replace=False)] for size in SIZES * rounds]
    return subsets, rng.permutation(y) if kind == "shuffled" else y


@pytest.mark.parametrize("kind", ["informative", "random", "shuffled"])
def test_kernel_against_libsvm(kind, gems, timed, show):
    rows = {}
    for name, dataset in gems.items():
        subsets, y = problems(dataset, kind, rounds=2)
        settings = svmutil.svm_parameter("-t 0 -c 1 -q")
        labels = (svmutil.c_double * len(y))()
        peer = public = 0
        for X in subsets:
            # libsvm's conversion of the input is left out of its time.
            problem = svmutil.svm_problem(y, X)
            peer += timed(svmutil.libsvm.svm_cross_validation, problem, settings, len(y), labels)[0]
            public += timed(loo_svm_predict, X, y)[0]
        rows[name] = {
            "libsvm, ms": round(1000 * peer / len(subsets), 1),
            "loo_svm_predict, ms": round(1000 * public / len(subsets), 2),
            "ratio": round(peer / public),
        }
    table = show(f"Leave-one-out of one subset: {kind}", rows)
    print(f"Geometric mean: {gmean(table['ratio']):.0f}")
    assert gmean(table["ratio"]) >= 100


def cause(X, y, sample, ours):
    """Why scikit-learn's default SVC gave this sample another label."""
    rest = np.arange(len(y)) != sample
    exact = SVC(kernel="linear", tol=1e-7, max_iter=10**7)
    exact.fit(X[rest], y[rest])
    if exact.predict(X[[sample]])[0] == ours:
        return "libsvm's tolerance"
    votes = np.zeros(y.max() + 1)
    for (a, b), w in zip(combinations(exact.classes_, 2), np.atleast_2d(exact.coef_), strict=True):
        pair = rest & np.isin(y, [a, b])
        signs = np.where(y[pair] == a, 1, -1) * (1 if len(exact.classes_) > 2 else -1)
        decision = X[sample] @ w + middle_intercept(X[pair] @ w, signs)
        votes[y[pair][signs * decision > 0][0]] += 1
    return "open intercept" if votes.argmax() == ours else "other"


def middle_intercept(projections, signs):
    """The middle of the range of intercepts that give the least hinge loss."""
    kinks = signs - projections
    loss = np.maximum(0, 1 - signs * (projections + kinks[:, None])).sum(axis=1)
    best = kinks[loss < loss.min() + 1e-6]
    return (best.min() + best.max()) / 2


@pytest.mark.filterwarnings("ignore:Solver terminated early")
def test_kernel_agreement(gems, show):
    rows = {}
    for name, dataset in gems.items():
        subsets, y = problems(dataset, "random", rounds=6)
        causes = Counter({"libsvm's tolerance": 0, "open intercept": 0, "other": 0})
        for X in subsets:
            ours = loo_svm_predict(X, y)
            theirs = cross_val_predict(SVC(kernel="linear"), X, y, cv=LeaveOneOut())
            causes.update(cause(X, y, i, ours[i]) for i in np.flatnonzero(ours != theirs))
        total = len(subsets) * len(y)
        rows[name] = {"predictions": total, "agree, %": 100 * (1 - causes.total() / total)} | causes
    assert show("Agreement with scikit-learn's SVC", rows)["agree, %"].min() >= 99.8
