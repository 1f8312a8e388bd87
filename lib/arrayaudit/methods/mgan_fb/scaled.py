"""What MGAN-FB and its rivals share: missing values filled, and each gene scaled to [-1, 1]."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from arrayaudit.methods.inputs import (
    RawValuesClassifier,
    new_samples,
    training_data,
)
from arrayaudit.methods.settings import Seed, generator


@dataclass(kw_only=True, eq=False, repr=False)
class ScaledClassifier(RawValuesClassifier):
    """Takes raw values. A new sample's values are clipped to each gene's training range."""

    random_state: Seed = None

    @abstractmethod
    def _fit(self, X: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> None:
        """Learn from scaled values, and classes numbered from 0."""

    @abstractmethod
    def _scores(self, X: np.ndarray) -> np.ndarray:
        """Samples x classes. The highest score wins."""

    def _before_scaling(self) -> list[BaseEstimator]:
        return []

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """``X`` is samples x genes."""
        values, codes, self.classes_ = training_data(self, X, y)
        self.scaler_ = make_pipeline(*self._before_scaling(), MinMaxScaler((-1, 1), clip=True))
        self._fit(
            np.asarray(self.scaler_.fit_transform(values)), codes, generator(self.random_state)
        )
        return self

    def _scores_of_raw(self, X: ArrayLike) -> np.ndarray:
        values = new_samples(self, X)
        return self._scores(np.asarray(self.scaler_.transform(values)))


class ScoringClassifier(ScaledClassifier):
    """One whose scores are not probabilities."""

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Samples x classes; for two classes, the second one's lead."""
        scores = self._scores_of_raw(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores
