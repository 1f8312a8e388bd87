"""What a view has learned from each resample. ``features`` is resamples x features x samples."""

from typing import NamedTuple

import numpy as np


class GeneChoice(NamedTuple):
    genes: np.ndarray  # resamples x chosen columns

    def features(self, X: np.ndarray) -> np.ndarray:
        return X.T[self.genes]


class Components(NamedTuple):
    """Each component is a weighted sum of the centred training samples."""

    mean: np.ndarray
    samples: np.ndarray
    loadings: np.ndarray  # resamples x components x training samples
    centres: np.ndarray

    @property
    def genes(self) -> np.ndarray:
        return np.empty((len(self.loadings), 0), dtype=int)

    def features(self, X: np.ndarray) -> np.ndarray:
        return self.loadings @ (self.samples @ (X - self.mean).T) - self.centres


class Joined(NamedTuple):
    parts: list["Projection"]

    @property
    def genes(self) -> np.ndarray:
        return np.hstack([part.genes for part in self.parts])

    def features(self, X: np.ndarray) -> np.ndarray:
        return np.hstack([part.features(X) for part in self.parts])


Projection = GeneChoice | Components | Joined
