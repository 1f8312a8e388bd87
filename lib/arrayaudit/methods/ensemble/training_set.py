"""A training set, and the work on it that all its resamples share."""

import warnings
from functools import cached_property

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from arrayaudit.methods.gene_statistics import mean_separation, sorted_genes

KMEANS_ROUNDS = 20


class TrainingSet:
    """``X`` has no missing values, and ``codes`` numbers the classes from 0."""

    def __init__(self, X: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> None:
        self.X, self.codes, self.rng = X, codes, rng
        self.mean = X.mean(axis=0)
        self._clusters: dict[int, np.ndarray] = {}
        self._last_separation: tuple[np.ndarray, np.ndarray] | None = None

    @cached_property
    def centred(self) -> np.ndarray:
        return self.X - self.mean

    @cached_property
    def gram(self) -> np.ndarray:
        return self.centred @ self.centred.T

    @cached_property
    def sorted_genes(self) -> tuple[np.ndarray, np.ndarray]:
        return sorted_genes(self.X)

    def separation(self, counts: np.ndarray) -> np.ndarray:
        """``mean_separation``, which two views ask of the same resamples."""
        if self._last_separation is None or self._last_separation[0] is not counts:
            self._last_separation = counts, mean_separation(self.X, self.codes, counts)
        return self._last_separation[1]

    def clusters(self, count: int) -> np.ndarray:
        if count not in self._clusters:
            self._clusters[count] = cluster_genes(self.X, count, self.rng)
        return self._clusters[count]


def cluster_genes(X: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Each gene's cluster, by k-means on z-scores: genes that rise and fall together share one."""
    profiles = ((X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-300)).T.astype(np.float32)
    kmeans = KMeans(
        min(count, len(profiles)),
        init="random",
        n_init=1,
        max_iter=KMEANS_ROUNDS,
        random_state=rng.integers(2**31),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # repeated genes
        return kmeans.fit_predict(profiles)
