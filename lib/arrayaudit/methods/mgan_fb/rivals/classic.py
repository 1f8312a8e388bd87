"""Three classifiers that use every gene."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_softmax, logsumexp, softmax
from sklearn.linear_model import RidgeCV
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC

from arrayaudit.methods.mgan_fb.scaled import ScaledClassifier, ScoringClassifier
from arrayaudit.methods.settings import setting


@dataclass(kw_only=True, eq=False, repr=False)
class WELM(ScoringClassifier):
    """A weighted extreme learning machine: a fixed random sigmoid layer, then ridge regression.

    A sample weighs 1 over its class's size. The ridge penalty is chosen by inner leave-one-out.
    """

    hidden_units: int = setting(1000, low=1)

    def _fit(self, X: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> None:
        self.mean_ = X.mean(axis=0)
        length = np.sqrt(X.var(axis=0).sum()) or 1.0  # so that a unit's input has variance 1
        self.layer_ = rng.standard_normal((X.shape[1], self.hidden_units), np.float32) / float(
            length
        )
        self.bias_ = rng.uniform(-1, 1, self.hidden_units)
        targets, weights = 2 * np.eye(len(self.classes_))[codes] - 1, 1 / np.bincount(codes)[codes]
        self.ridge_ = RidgeCV(np.logspace(-4, 2, 13)).fit(self._hidden(X), targets, weights)

    def _hidden(self, X: np.ndarray) -> np.ndarray:
        return expit((X - self.mean_) @ self.layer_ + self.bias_)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self.ridge_.predict(self._hidden(X))


@dataclass(kw_only=True, eq=False, repr=False)
class PNN(ScaledClassifier):
    """A probabilistic neural network: each class's sum of Gaussian kernels.

    The kernel's width is the one under which left-out training labels are likeliest.
    """

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return softmax(self._scores_of_raw(X), axis=1)

    def _fit(self, X: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> None:
        self.samples_, self.codes_ = X, codes
        squares = euclidean_distances(X, squared=True)
        widths = np.sqrt(squares.mean() or 1) * np.geomspace(0.01, 1, 25)
        np.fill_diagonal(squares, np.inf)

        def likelihood(width: float) -> float:
            own = log_softmax(self._log_sums(squares, width), axis=1)[np.arange(len(X)), codes]
            return np.maximum(own, np.log(0.01)).sum()  # so that no one outlier sets the width

        self.width_ = max(widths, key=likelihood)

    def _log_sums(self, squares: np.ndarray, width: float) -> np.ndarray:
        logs, classes = -squares / (2 * width**2), range(len(self.classes_))
        return np.column_stack([logsumexp(logs[:, self.codes_ == c], axis=1) for c in classes])

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self._log_sums(euclidean_distances(X, self.samples_, squared=True), self.width_)


@dataclass(kw_only=True, eq=False, repr=False)
class DAGSVM(ScoringClassifier):
    """Pairwise linear SVMs. The first class meets the last, and the loser drops out, and so on.

    That gives no scores, so a class's is its mean pairwise margin, with the winner put on top.
    """

    C: float = setting(1.0)

    def _fit(self, X: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> None:
        self.svm_ = SVC(kernel="linear", C=self.C, decision_function_shape="ovo").fit(X, codes)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        classes, rows = len(self.classes_), np.arange(len(X))
        pairs = self.svm_.decision_function(X).reshape(len(X), -1) * (-1 if classes == 2 else 1)
        leads = np.zeros((len(X), classes, classes))
        leads[:, *np.triu_indices(classes, 1)] = pairs
        leads -= leads.swapaxes(1, 2).copy()
        first, last = np.zeros(len(X), dtype=int), np.full(len(X), classes - 1)
        for _ in range(classes - 1):
            wins = leads[rows, first, last] > 0
            first, last = first + ~wins, last - wins
        return np.tanh(leads.mean(axis=2)) + 2 * np.eye(classes)[first]
