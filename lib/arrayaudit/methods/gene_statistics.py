"""How well each gene separates the classes, in many resamples at once.

A resample is a row of ``counts``: how often it holds each sample. Both statistics are the share of
a gene's variance that lies between classes, from 0 to 1, as resamples x genes.
"""

import numpy as np
from numba import njit


def mean_separation(X: np.ndarray, codes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Of the values. It ranks genes as the F test does, or Student's t test for two classes."""
    X, size = X - X.mean(axis=0), counts.sum(axis=1, keepdims=True)
    sums, between = np.zeros((2, len(counts), X.shape[1]))
    for code in np.unique(codes):
        members = counts[:, codes == code].astype(float)
        class_sums = members @ X[codes == code]
        sums += class_sums
        between += class_sums**2 / np.maximum(members.sum(axis=1, keepdims=True), 1)
    squares, centre = counts.astype(float) @ X**2, sums**2 / size
    varies = squares - centre > 1e-10 * squares
    return np.divide(between - centre, squares - centre, out=np.zeros_like(sums), where=varies)


def sorted_genes(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Genes x samples, and the order of each gene's values."""
    profiles = np.array(X.T, dtype=float, order="C")
    return profiles, profiles.argsort(axis=1)


def rank_separation(
    genes: tuple[np.ndarray, np.ndarray], codes: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Of the ranks: the Kruskal-Wallis H over n - 1. For two classes, H is the rank-sum's z²."""
    weights = np.ascontiguousarray(counts.T, dtype=float)
    return _rank_separation(*genes, codes.astype(np.int64), weights).T


@njit("(f8[:, ::1], i8[:, ::1], i8[::1], f8[:, ::1])", cache=True, error_model="numpy")
def _rank_separation(
    profiles: np.ndarray, order: np.ndarray, codes: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """One walk up each sorted gene ranks it in all resamples, the columns of ``counts``."""
    (samples, resamples), classes = counts.shape, codes.max() + 1
    class_sizes = np.zeros((classes, resamples))
    for sample in range(samples):
        class_sizes[codes[sample]] += counts[sample]
    size, shares = class_sizes.sum(axis=0), 1 / np.maximum(class_sizes, 1)
    separation = np.zeros((len(profiles), resamples))
    rank_sums, (below, tied, spread) = np.empty((classes, resamples)), np.empty((3, resamples))
    for gene in range(len(profiles)):
        values, rising = profiles[gene], order[gene]
        for r in range(resamples):
            below[r], spread[r] = -size[r] / 2, 0.0  # so that ranks are centred on 0
        rank_sums[:] = 0
        start = 0
        while start < samples:
            end = start + 1
            while end < samples and values[rising[end]] == values[rising[start]]:
                end += 1
            tied[:] = 0
            for place in range(start, end):
                sample = rising[place]
                for r in range(resamples):
                    tied[r] += counts[sample, r]
            for place in range(start, end):
                sample = rising[place]
                code = codes[sample]
                for r in range(resamples):
                    rank_sums[code, r] += counts[sample, r] * (below[r] + tied[r] / 2)
            for r in range(resamples):
                spread[r] += tied[r] * (below[r] + tied[r] / 2) ** 2
                below[r] += tied[r]
            start = end
        for code in range(classes):
            for r in range(resamples):
                separation[gene, r] += rank_sums[code, r] ** 2 * shares[code, r]
        for r in range(resamples):
            separation[gene, r] /= max(spread[r], 1e-12)
    return separation
