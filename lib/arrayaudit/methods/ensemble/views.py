"""The ensemble's views of the data. Each is a transformer, and also fits many resamples at once."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from arrayaudit.methods.ensemble.projections import Components, GeneChoice, Joined, Projection
from arrayaudit.methods.ensemble.training_set import TrainingSet, cluster_genes
from arrayaudit.methods.gene_statistics import rank_separation
from arrayaudit.methods.inputs import (
    TakesRawValues,
    new_samples,
    training_data,
)
from arrayaudit.methods.settings import Seed, generator, setting


@dataclass(kw_only=True, eq=False, repr=False)
class View(TransformerMixin, TakesRawValues):
    """Takes raw values. A missing one gets its gene's mean in the training data."""

    random_state: Seed = None

    @abstractmethod
    def fit_resamples(self, training: TrainingSet, counts: np.ndarray) -> Projection:
        """This view of each resample, which is a row of how often it holds each sample."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, codes, _ = training_data(self, X, y)
        training = TrainingSet(values, codes, generator(self.random_state))
        self.projection_ = self.fit_resamples(training, np.ones((1, len(codes)), dtype=int))
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        values = new_samples(self, X)
        return self.projection_.features(values)[0].T


@dataclass(kw_only=True, eq=False, repr=False)
class GeneView(View, SelectorMixin):
    """A view that is the ``n_genes`` genes of highest merit."""

    n_genes: int = setting(30, low=1)

    @abstractmethod
    def _merit(self, training: TrainingSet, counts: np.ndarray) -> np.ndarray:
        """Resamples x genes."""

    def fit_resamples(self, training: TrainingSet, counts: np.ndarray) -> Projection:
        return GeneChoice(np.sort(_highest(self._merit(training, counts), self.n_genes), axis=1))

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.projection_.genes)


@dataclass(kw_only=True, eq=False, repr=False)
class RankSumGenes(GeneView):
    """The top genes by the rank-sum test or, for more classes, the Kruskal-Wallis test.

    In a small resample many genes separate the classes perfectly. The t test settles such ties.
    """

    def _merit(self, training: TrainingSet, counts: np.ndarray) -> np.ndarray:
        ranked = rank_separation(training.sorted_genes, training.codes, counts)
        return 1e-9 * training.separation(counts) + ranked


@dataclass(kw_only=True, eq=False, repr=False)
class MaskedClusterGenes(GeneView):
    """Masked-out clustering: the top genes by the t (or F) test, with few from any one cluster.

    Parameters
    ----------
    n_clusters : of all genes, by k-means.
    masked_share : of the clusters are left out, those whose genes score least on average.
    per_cluster : genes at most. Should that leave too few, the best other genes are added.
    recluster : cluster each resample anew, not the training set once.
    """

    n_clusters: int = setting(50, low=1)
    masked_share: float = setting(0.5, high=1)
    per_cluster: int = setting(2, low=1)
    recluster: bool = setting(False, among=[True, False])

    def _merit(self, training: TrainingSet, counts: np.ndarray) -> np.ndarray:
        scores = training.separation(counts)
        if not self.recluster:
            return self._favour(scores, training.clusters(self.n_clusters))
        resamples = (np.repeat(training.X, row, axis=0) for row in counts)
        clusters = (cluster_genes(X, self.n_clusters, training.rng) for X in resamples)
        return np.vstack(list(map(self._favour, scores[:, None], clusters)))

    def _favour(self, scores: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        """Lift the best genes of the better clusters above all others."""
        groups = [np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters)]
        quality = np.column_stack([scores[:, genes].mean(axis=1) for genes in groups])
        unmasked = quality.argsort().argsort() >= int(self.masked_share * len(groups))
        merit, rows = scores.copy(), np.arange(len(scores))[:, None]
        for genes, kept in zip(groups, unmasked.T, strict=True):
            merit[rows, genes[_highest(scores[:, genes], self.per_cluster)]] += 2 * kept[:, None]
        return merit


@dataclass(kw_only=True, eq=False, repr=False)
class RandomGenes(GeneView):
    """The paper's control: genes drawn at random, anew for each resample."""

    def _merit(self, training: TrainingSet, counts: np.ndarray) -> np.ndarray:
        return training.rng.random((len(counts), training.X.shape[1]))


@dataclass(kw_only=True, eq=False, repr=False)
class PrincipalComponents(ClassNamePrefixFeaturesOutMixin, View):
    """The top principal components of all genes, unscaled. Those past the data's rank are 0."""

    n_components: int = setting(15, low=1)

    def fit_resamples(self, training: TrainingSet, counts: np.ndarray) -> Projection:
        loadings = np.zeros((len(counts), self.n_components, counts.shape[1]))
        for loading, count in zip(loadings, counts, strict=True):
            # Its components are sums of its distinct samples, so their Gram matrix will do.
            rows = np.flatnonzero(count)
            share, gram = count[rows] / count.sum(), training.gram[np.ix_(rows, rows)]
            means, roots = gram @ share, np.sqrt(share)
            centred = gram - means - means[:, None] + means @ share
            variances, vectors = np.linalg.eigh(roots[:, None] * centred * roots)
            top = np.flatnonzero(variances > 1e-11 * gram.max())[::-1][: self.n_components]
            loading[: len(top), rows] = (roots[:, None] * vectors[:, top] / variances[top] ** 0.5).T
        shares = counts / counts.sum(axis=1, keepdims=True)
        centres = loadings @ (shares @ training.gram)[:, :, None]
        return Components(training.mean, training.centred, loadings, centres)

    @property
    def _n_features_out(self) -> int:
        check_is_fitted(self)
        return self.n_components


@dataclass(kw_only=True, eq=False, repr=False)
class JoinedViews(View):
    """Several views side by side, as the inputs of one network. By default, the paper's three."""

    views: dict[str, View] | None = None

    def fit_resamples(self, training: TrainingSet, counts: np.ndarray) -> Projection:
        views = (self.views or paper_views()).values()
        return Joined([view.fit_resamples(training, counts) for view in views])


def paper_views() -> dict[str, View]:
    return {
        "rank-sum": RankSumGenes(),
        "PCA": PrincipalComponents(),
        "clustering": MaskedClusterGenes(),
    }


def _highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's ``count`` highest scores, in no order."""
    first = max(scores.shape[1] - count, 0)
    return np.argpartition(scores, first, axis=1)[:, first:]
