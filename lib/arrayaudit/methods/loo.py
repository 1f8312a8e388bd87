"""Exact leave-one-out for a linear SVM or a nearest neighbour, on subsets of one matrix."""

from contextlib import suppress
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVC

from arrayaudit.methods.loo_kernel import leave_one_out, sort_by_class

Classifier = Literal["svm", "nearest_neighbour"]

# The Gram matrix takes 8 bytes per pair of samples: 800 MB here.
MOST_SAMPLES = 10_000
# From this many genes, the Gram matrix is most of the work. NumPy then builds it, as it knows that
# the product is symmetric and numba does not.
WIDE = 128
# On badly scaled genes, libsvm would otherwise run for hours. It warns when it stops here.
MOST_ITERATIONS = 1_000_000


class LeaveOneOutScorer:
    """Scores subsets of the columns of ``X``. A subset is a row of gene numbers, padded with -1."""

    def __init__(
        self, X: np.ndarray, y: np.ndarray, C: float = 1.0, classifier: Classifier = "svm"
    ) -> None:
        self.n_samples, self.n_genes = X.shape
        if not 0 < C < np.inf:
            raise ValueError(f"C must be a positive number, not {C!r}.")
        if self.n_samples > MOST_SAMPLES:
            raise ValueError(f"X has {self.n_samples:,} samples; the limit is {MOST_SAMPLES:,}.")
        numbers = y if y.dtype == np.int64 else np.unique(y, return_inverse=True)[1]
        self._by_class, self._labels, self._starts, self._profiles = sort_by_class(X, numbers)
        if len(self._starts) < 3:
            raise ValueError("Leave-one-out needs at least 2 classes, but y has 1 class.")
        self._y = y
        self._gram = np.empty((self.n_samples, self.n_samples))
        self._hardest_first = np.arange(self.n_samples)
        self._settings = float(C), classifier == "nearest_neighbour"

    def count_errors(self, subsets: np.ndarray, most_errors: np.ndarray) -> np.ndarray:
        """Errors per subset. Counting stops at ``most_errors + 1``."""
        return self._run(subsets, most_errors)[0]

    def predict(self, genes: np.ndarray) -> np.ndarray:
        """Each sample's label, as predicted from ``genes`` by a model of all the other samples."""
        classes = self._run(genes[None], np.array([self.n_samples]))[1][0]
        predicted = np.empty_like(self._y)
        predicted[self._by_class] = self._y[self._by_class[self._starts[classes]]]
        return predicted

    def _run(self, subsets: np.ndarray, most_errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if subsets.shape[1] < WIDE or np.count_nonzero(subsets >= 0) < WIDE * len(subsets):
            with suppress(ArithmeticError):  # then one at a time, to find the subset at fault
                return self._call_kernel(self._profiles, subsets, most_errors)
        errors, predicted = zip(*map(self._run_one, subsets, most_errors), strict=True)
        return np.concatenate(errors), np.concatenate(predicted)

    def _run_one(self, subset: np.ndarray, limit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        genes = subset[subset >= 0]
        chosen = self._profiles[genes]
        np.matmul(chosen.T, chosen, out=self._gram)
        try:
            return self._call_kernel(self._profiles[:0], genes[None], limit[None])
        except ArithmeticError:  # too ill-conditioned to pivot on, which libsvm never does
            svm = SVC(kernel="precomputed", C=self._settings[0], max_iter=MOST_ITERATIONS)
            predicted = cross_val_predict(svm, self._gram, self._labels, cv=LeaveOneOut())[None]
            return np.minimum(np.sum(predicted != self._labels, axis=1), limit + 1), predicted

    def _call_kernel(
        self, profiles: np.ndarray, subsets: np.ndarray, most_errors: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        return leave_one_out(
            profiles,
            self._gram,
            self._labels,
            self._starts,
            np.ascontiguousarray(subsets, dtype=np.int64),
            np.ascontiguousarray(most_errors, dtype=np.int64),
            self._hardest_first,
            *self._settings,
        )


def loo_svm_predict(X: ArrayLike, y: ArrayLike, C: float = 1.0) -> np.ndarray:
    """Leave-one-out labels of a one-vs-one linear SVM, with ``X`` (samples x genes) used as given.

    The same as ``cross_val_predict(SVC(kernel="linear", C=C), X, y, cv=LeaveOneOut())``.

    >>> loo_svm_predict([[0], [1], [2], [7], [8], [9]], list("aaabbb")).tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """
    # scikit-learn's own input checks would take five times as long as the answer.
    values, labels = np.asarray(X, dtype=float), np.asarray(y)
    if values.ndim != 2 or not values.size or labels.shape != values.shape[:1]:
        raise ValueError(
            "X must be samples x genes, with a label in y for each sample, but their shapes "
            f"{values.shape} and {labels.shape} are inconsistent with that."
        )
    kind = labels.dtype.kind
    if (kind == "O" and pd.isna(labels).any()) or (kind == "f" and (labels % 1).any()):
        raise ValueError("y must hold class labels, but has missing or continuous values.")
    return LeaveOneOutScorer(values, labels, C).predict(np.arange(values.shape[1]))
