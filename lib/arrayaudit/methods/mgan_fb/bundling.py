"""Feature bundling: genes that are seldom non-zero together share one column."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from arrayaudit.methods.settings import check_settings, setting

SPAN = 10


@dataclass(kw_only=True, eq=False, repr=False)
class FeatureBundler(TransformerMixin, BaseEstimator):
    """Puts each sparse gene, in turn, in the first bundle with which it has few enough conflicts.

    The genes of a bundle are scaled to 0-10, and offset by 0, 10, 20 and so on. Where several are
    non-zero in one sample, the largest is kept. A gene that is in no bundle passes unchanged.

    Parameters
    ----------
    max_conflicts : the share of samples in which two genes of one bundle may be non-zero.
    floor_quantile : values up to this quantile of the training matrix count as undetected, or 0.

    Attributes
    ----------
    bundles_ : the genes behind each output column.
    n_merged_ : genes that share their column.
    """

    max_conflicts: float = setting(0.001, high=1)
    floor_quantile: float = setting(0.0, high=1)

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        check_settings(self)
        values = validate_data(self, X, dtype=float)
        self.floor_ = np.quantile(values, self.floor_quantile) if self.floor_quantile else -np.inf
        values = self._floored(values)
        self.low_ = values.min(axis=0, initial=0)
        self.range_ = np.maximum(values.max(axis=0, initial=0) - self.low_, 1e-300)
        self.bundles_ = _bundle(values != 0, int(self.max_conflicts * len(values) + 1e-9))
        self.n_merged_ = sum(len(genes) for genes in self.bundles_ if len(genes) > 1)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = self._floored(validate_data(self, X, dtype=float, reset=False))
        bundled = values[:, [genes[0] for genes in self.bundles_]]
        for column, genes in enumerate(self.bundles_):
            if len(genes) > 1:
                low, width, raw = self.low_[genes], self.range_[genes], values[:, genes]
                scaled = np.where(raw != 0, SPAN * np.clip(raw - low, 0, width) / width, -1)
                kept = scaled.max(axis=1)
                bundled[:, column] = np.where(kept < 0, 0, kept + SPAN * scaled.argmax(axis=1))
        return bundled

    def unbundled(self, bundled: np.ndarray) -> np.ndarray:
        """Back to a column per gene. Genes that share a column can't be recovered, and are NaN."""
        values = np.full((len(bundled), self.n_features_in_), np.nan)
        alone = [column for column, genes in enumerate(self.bundles_) if len(genes) == 1]
        values[:, [self.bundles_[column][0] for column in alone]] = bundled[:, alone]
        return values

    def _floored(self, values: np.ndarray) -> np.ndarray:
        return np.where(values > self.floor_, values, 0)


def _bundle(non_zero: np.ndarray, most_conflicts: int) -> list[list[int]]:
    samples, counts = len(non_zero), non_zero.sum(axis=0)
    may_share = (counts < samples) & (counts + counts.min() <= samples + most_conflicts)
    bits = np.packbits(np.pad(non_zero.T, [(0, 0), (0, -samples % 64)]), axis=1)
    words = np.ascontiguousarray(bits).view(np.uint64)
    used, conflicts = np.zeros_like(words.T, order="C"), np.zeros(len(words), dtype=int)
    bundles: list[list[int]] = []
    for gene in np.flatnonzero(may_share).tolist():
        # The last of these bundles is still empty, so every gene finds a place.
        offered = slice(len(bundles) + 1)
        clashes = np.bitwise_count(used[:, offered] & words[gene, :, None]).sum(axis=0, dtype=int)
        place = np.argmax(conflicts[offered] + clashes <= most_conflicts)
        if place == len(bundles):
            bundles.append([])
        bundles[place].append(gene)
        used[:, place] |= words[gene]
        conflicts[place] += clashes[place]
    return sorted(bundles + [[gene] for gene in np.flatnonzero(~may_share).tolist()])
