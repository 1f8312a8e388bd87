"""Information gain after MDL discretisation (Fayyad and Irani 1993), as Weka computes it."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import ArrayLike
from scipy.special import xlogy
from sklearn.utils.validation import check_X_y

from arrayaudit.methods.gene_statistics import sorted_genes


class GeneGains(NamedTuple):
    """Per gene, in bits: what its bins tell of the class, and the bins' own entropy."""

    gain: np.ndarray
    split_entropy: np.ndarray


def information_gain(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """H(class) - H(class | bin) for each column of ``X``, in bits; 0 where no cut pays its way.

    >>> information_gain([[0, 5], [1, 5], [8, 5], [9, 5]], list("aabb")).tolist()
    [1.0, 0.0]
    """
    return _gains(X, y).gain


def gain_ratio(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """Information gain over the entropy of the gene's bins."""
    gain, split_entropy = _gains(X, y)
    return np.divide(gain, split_entropy, out=np.zeros_like(gain), where=gain > 0)


def _gains(X: ArrayLike, y: ArrayLike) -> GeneGains:
    values, names = check_X_y(X, y, dtype=float)
    classes, labels = np.unique(names, return_inverse=True)
    counts = np.arange(len(labels) + 1)
    n_log_n = xlogy(counts, counts) / np.log(2)
    return GeneGains(*_discretise(*sorted_genes(values), labels, len(classes), n_log_n))


@register_jitable
def _entropy(counts: np.ndarray, n_log_n: np.ndarray) -> tuple[float, int]:
    """The entropy of class counts, and how many classes are present."""
    size, present, total = 0, 0, 0.0
    for count in counts:
        size += count
        present += count > 0
        total += n_log_n[count]
    return (n_log_n[size] - total) / size, present


@register_jitable
def _cut(values: np.ndarray, labels: np.ndarray, counts: np.ndarray, n_log_n: np.ndarray) -> int:
    """How many sorted samples fall below the best cut, or 0 if it fails the MDL test.

    Leaves the class counts of all the samples in ``counts[0]``.
    """
    size, (whole, below, above) = len(values), (counts[0], counts[1], counts[2])
    counts[:] = 0
    for label in labels:
        whole[label] += 1
    entropy, k = _entropy(whole, n_log_n)
    if k == 1:
        return 0
    best, least, candidates = 0, entropy * size, 0
    class_terms = n_log_n[size] - entropy * size
    for cut in range(1, size):
        label = labels[cut - 1]
        left, right = below[label], whole[label] - below[label]
        class_terms += n_log_n[left + 1] - n_log_n[left] + n_log_n[right - 1] - n_log_n[right]
        below[label] += 1
        if values[cut - 1] < values[cut]:
            candidates += 1
            remaining = n_log_n[cut] + n_log_n[size - cut] - class_terms
            if remaining < least - 1e-9:  # the first of equal cuts, whatever the rounding
                best, least = cut, remaining
    if best == 0:
        return 0
    below[:] = 0
    for position in range(size):
        (below if position < best else above)[labels[position]] += 1
    (entropy1, k1), (entropy2, k2) = _entropy(below, n_log_n), _entropy(above, n_log_n)
    delta = np.log2(3.0**k - 2) - (k * entropy - k1 * entropy1 - k2 * entropy2)
    return best if entropy * size - least > np.log2(candidates) + delta else 0


@njit("(f8[:, ::1], i8[:, ::1], i8[::1], i8, f8[::1])", cache=True)
def _discretise(
    profiles: np.ndarray, order: np.ndarray, labels: np.ndarray, classes: int, n_log_n: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    genes, samples = profiles.shape
    gain, split_entropy = np.zeros(genes), np.zeros(genes)
    values, sorted_labels = np.empty(samples), np.empty(samples, np.int64)
    counts, bin_ends = np.zeros((3, classes), np.int64), np.empty(samples, np.int64)
    for label in labels:
        counts[0, label] += 1
    class_entropy = _entropy(counts[0], n_log_n)[0]
    for gene in range(genes):
        for rank in range(samples):
            values[rank] = profiles[gene, order[gene, rank]]
            sorted_labels[rank] = labels[order[gene, rank]]
        start, pending, bin_ends[0] = 0, 1, samples
        remaining, size_terms = 0.0, 0.0
        while pending:  # split the leftmost open bin until it stays whole
            end = bin_ends[pending - 1]
            cut = _cut(values[start:end], sorted_labels[start:end], counts, n_log_n)
            if cut:
                bin_ends[pending] = start + cut
                pending += 1
            else:
                remaining += (end - start) * _entropy(counts[0], n_log_n)[0]
                size_terms += n_log_n[end - start]
                start, pending = end, pending - 1
        split_entropy[gene] = (n_log_n[samples] - size_terms) / samples
        if split_entropy[gene] > 0:
            gain[gene] = class_entropy - remaining / samples
    return gain, split_entropy
