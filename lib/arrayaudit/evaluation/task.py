"""A fold as it is sent to a worker, on this machine or another."""

from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator

from arrayaudit.evaluation.fold import fit_fold
from arrayaudit.evaluation.store import Record


class FoldError(Exception):
    """Carries a failed fold's key and cause back from a worker."""


@dataclass(frozen=True)
class Task:
    """All but the matrix, which many folds share. ``code`` is what the key says that it runs."""

    key: str
    estimator: BaseEstimator
    labels: np.ndarray
    train: np.ndarray
    test: np.ndarray | None
    seed: int
    code: dict[str, str]

    @property
    def uses_keras(self) -> bool:
        return "keras" in self.code

    def run(self, X: np.ndarray) -> tuple[str, Record]:
        split = self.labels, self.train, self.test, self.seed
        try:
            return self.key, fit_fold(self.estimator, X, *split, self.uses_keras)
        except Exception as error:
            raise FoldError(self.key, f"{type(error).__name__}: {error}") from error


Work = list[tuple[Task, np.ndarray]]
