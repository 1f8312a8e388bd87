"""Weigh genes by what they say of a sample's neighbours, keep the heaviest, and fit an SVM."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.special import softmax
from sklearn.svm import SVC

from arrayaudit.methods.mgan_fb.scaled import ScoringClassifier
from arrayaudit.methods.settings import setting


@dataclass(kw_only=True, eq=False, repr=False)
class WeightedGenesSVM(ScoringClassifier):
    """``gene_weights_`` ranks the genes, and a linear SVM gets the top ``share`` of them."""

    share: float = setting(0.3, high=1)
    C: float = setting(1.0)

    @abstractmethod
    def _weigh(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """From values in [0, 1], in single precision."""

    def _fit(self, X: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> None:
        self.gene_weights_ = self._weigh(np.ascontiguousarray((X + 1) / 2, np.float32), codes)
        heaviest = np.argsort(-self.gene_weights_, kind="stable")
        self.genes_ = np.sort(heaviest[: max(round(self.share * X.shape[1]), 1)])
        self.svm_ = SVC(kernel="linear", C=self.C).fit(X[:, self.genes_], codes)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        scores = self.svm_.decision_function(X[:, self.genes_])
        return scores if scores.ndim == 2 else np.column_stack([-scores, scores])


@dataclass(kw_only=True, eq=False, repr=False)
class MuReliefSVM(WeightedGenesSVM):
    """ReliefF, whose neighbours in each class are those farthest from its mean distance."""

    neighbours: int = setting(10, low=1)

    def _weigh(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        distances, priors = (
            _distances(X, np.ones(X.shape[1], np.float32)),
            np.bincount(codes) / len(X),
        )
        pulls = np.zeros_like(distances)
        for sample, own in enumerate(codes):
            for code, prior in enumerate(priors):
                others = np.flatnonzero((codes == code) & (np.arange(len(X)) != sample))
                if len(others):
                    apart = np.abs(distances[sample, others] - distances[sample, others].mean())
                    chosen = others[np.argsort(-apart, kind="stable")[: self.neighbours]]
                    pulls[sample, chosen] = (
                        -1 if code == own else prior / (1 - priors[own])
                    ) / len(chosen)
        return _summed_differences(X, pulls) / len(X)


@dataclass(kw_only=True, eq=False, repr=False)
class NCFSSVM(WeightedGenesSVM):
    """Neighbourhood component feature selection, by gradient ascent from weights of 1.

    Each sample picks another by the softmax of minus their distance, in which gene l counts w_l².
    The objective is the expected picks of the same class, less ``penalty`` times the sum of w².
    """

    penalty: float = setting(1.0)
    first_step: float = setting(0.1)
    max_steps: int = setting(100)
    tolerance: float = setting(1e-3)

    def _weigh(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        w, step, before = np.ones(X.shape[1]), self.first_step, -np.inf
        for _ in range(self.max_steps):
            merit, gradient = self.objective(X, codes, w)
            if abs(merit - before) < self.tolerance:
                break
            step *= 1.01 if merit > before else 0.4
            w, before = w + step * gradient, merit
        return w**2

    def objective(
        self, X: np.ndarray, codes: np.ndarray, w: np.ndarray
    ) -> tuple[float, np.ndarray]:
        """Its value at the weights ``w``, and its gradient."""
        # Denormal numbers are slow, and genes this light change no distance.
        distances = _distances(X, np.where(w**2 > 1e-20, w**2, 0).astype(np.float32))
        np.fill_diagonal(distances, np.inf)
        picks, same = softmax(-distances, axis=1), codes[:, None] == codes
        right = (picks * same).sum(axis=1, keepdims=True)
        pull = _summed_differences(X, picks * (right - same))
        return right.sum() - self.penalty * w @ w, 2 * w * (pull - self.penalty)


@njit("(f4[:, ::1], f4[::1])", cache=True, fastmath=True)
def _distances(X: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weighted Manhattan distances between samples."""
    distances = np.zeros((len(X), len(X)))
    for i in range(len(X)):
        for j in range(i):
            total = np.float32(0)
            for gene in range(len(weights)):
                total += weights[gene] * abs(X[i, gene] - X[j, gene])
            distances[i, j] = distances[j, i] = total
    return distances


@njit("(f4[:, ::1], f8[:, ::1])", cache=True, fastmath=True)
def _summed_differences(X: np.ndarray, pulls: np.ndarray) -> np.ndarray:
    """For each gene, the sum over i and j of pulls[i, j] |X[i] - X[j]|."""
    totals = np.zeros(X.shape[1])
    for i in range(len(X)):
        for j in range(i):
            pull = pulls[i, j] + pulls[j, i]
            if abs(pull) > 1e-20:
                for gene in range(X.shape[1]):
                    totals[gene] += pull * abs(X[i, gene] - X[j, gene])
    return totals
