"""Check an estimator's input, and fill its missing values from the training data."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from arrayaudit.methods.settings import check_settings

RULES: dict[str, Any] = {"dtype": float, "ensure_all_finite": "allow-nan"}
# Several methods take time with the cube of the samples, and memory with their square.
MOST_SAMPLES = 5000


class TakesRawValues(BaseEstimator):
    """An estimator that reads its input through ``training_data`` and ``new_samples``."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.allow_nan = True
        return tags


class RawValuesClassifier(ClassifierMixin, TakesRawValues):
    @abstractmethod
    def _scores_of_raw(self, X: ArrayLike) -> np.ndarray:
        """Samples x classes. The highest score wins."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        winners = self._scores_of_raw(X).argmax(axis=1)
        return self.classes_[winners]


def training_data(
    estimator: Any, X: ArrayLike, y: ArrayLike
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values, each sample's class number, and the classes. Sets ``gene_means_``."""
    check_settings(estimator)
    values, labels = validate_data(estimator, X, y, ensure_min_samples=2, **RULES)
    check_classification_targets(labels)
    if len(values) > MOST_SAMPLES:
        raise ValueError(f"X has {len(values):,} samples; the limit is {MOST_SAMPLES:,}.")
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise ValueError("At least 2 classes are needed, but y has 1 class.")
    known = ~np.isnan(values)
    estimator.gene_means_ = values.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
    return np.where(known, values, estimator.gene_means_), codes, classes


def new_samples(estimator: Any, X: ArrayLike) -> np.ndarray:
    check_is_fitted(estimator)
    values = validate_data(estimator, X, reset=False, **RULES)
    return np.where(np.isnan(values), estimator.gene_means_, values)
