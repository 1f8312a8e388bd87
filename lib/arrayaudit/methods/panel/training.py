"""Standardised training samples, and a linear model on some of their genes."""

from typing import NamedTuple

import numpy as np


class Linear(NamedTuple):
    genes: np.ndarray
    weights: np.ndarray  # those genes x classes
    bias: np.ndarray


class Training:
    """``values`` are z-scores of ``scaled``, and ``means`` their classes x genes."""

    def __init__(self, scaled: np.ndarray, codes: np.ndarray, trust: np.ndarray) -> None:
        self.codes, self.trust, self.sizes = codes, trust, np.bincount(codes)
        self.shares = (self.sizes / len(codes)).astype(np.float32)
        self.one_hot = np.eye(len(self.sizes), dtype=np.float32)[codes]
        self._centre = scaled.mean(axis=0)
        self.values = scaled - self._centre
        spread = np.sqrt(np.einsum("ij,ij->j", self.values, self.values) / len(codes))
        self.varies = spread > 1e-4
        self._gain = self.varies / np.maximum(spread, 1e-4)
        self.values *= self._gain
        self.means = (self.one_hot / self.one_hot.sum(axis=0)).T @ self.values

    def model(self, genes: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> Linear:
        """From weights on ``values`` to the same model on what was scaled."""
        weights = weights * self._gain[genes, None]
        return Linear(genes, weights, bias - self._centre[genes] @ weights)


def weighted_gram(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Between samples, with each gene counted by its weight."""
    weighted = values * np.sqrt(weights)
    return (weighted @ weighted.T).astype(float)


def largest(scores: np.ndarray, count: int) -> np.ndarray:
    """The columns that are among the ``count`` largest of any row."""
    first = max(scores.shape[-1] - count, 0)
    return np.flatnonzero(np.bincount(np.argpartition(scores, first)[..., first:].ravel()))
