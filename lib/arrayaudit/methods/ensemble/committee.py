"""A batch of resamples, with one network for each view of each."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from arrayaudit.methods.ensemble.perceptrons import Weights
from arrayaudit.methods.ensemble.projections import Projection


class Inputs(NamedTuple):
    """One view's features, standardised on each resample."""

    projection: Projection
    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, projection: Projection, features: np.ndarray, counts: np.ndarray) -> "Inputs":
        shares = (counts / counts.sum(axis=1)[:, None])[..., None]
        mean = features @ shares
        variance = (features - mean) ** 2 @ shares
        varies = variance > 1e-20 * mean**2
        return cls(projection, mean, np.where(varies, np.sqrt(variance), np.inf))


def stacked(views: list[Inputs], features: list[np.ndarray]) -> np.ndarray:
    """Networks x features x samples, view after view. Zeros pad a narrow view, and do nothing."""
    parts = [(raw - view.mean) / view.scale for view, raw in zip(views, features, strict=True)]
    width = max(part.shape[1] for part in parts)
    return np.vstack([np.pad(part, [(0, 0), (0, width - part.shape[1]), (0, 0)]) for part in parts])


class Committee(NamedTuple):
    views: list[Inputs]
    weights: Weights
    counts: np.ndarray  # resamples x training samples

    def confidence(self, X: np.ndarray) -> np.ndarray:
        """Each network's probabilities, as views x resamples x samples x classes."""
        features = [view.projection.features(X) for view in self.views]
        logits = self.weights.logits(stacked(self.views, features)).swapaxes(1, 2)
        if logits.shape[2] == 1:
            logits = np.dstack([np.zeros_like(logits), logits])
        return softmax(logits, axis=2).reshape(len(self.views), len(self.counts), len(X), -1)
