"""Today's plain classifiers for expression data, each with one setting for all data sets."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest, SelectorMixin, VarianceThreshold, f_classif
from sklearn.impute import SimpleImputer
from sklearn.linear_model import ElasticNet, RidgeClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler, label_binarize
from sklearn.svm import SVC

from arrayaudit.methods.inner_folds import inner_folds
from arrayaudit.methods.settings import Seed, generator


def prepared(*steps: Any) -> Pipeline:
    """``steps``, after filling missing values, dropping constant genes and z-scoring."""
    filling = SimpleImputer(keep_empty_features=True)
    return make_pipeline(filling, VarianceThreshold(), StandardScaler(), *steps)


def linear_svm() -> OneVsRestClassifier:
    return OneVsRestClassifier(SVC(kernel="linear"))


def ridge() -> Pipeline:
    """The penalty is chosen by inner leave-one-out."""
    return prepared(RidgeClassifierCV(np.logspace(0, 5, 11)))


def random_forest() -> Pipeline:
    return prepared(RandomForestClassifier(200))


def f_test_svm(genes: int) -> Pipeline:
    return prepared(SelectKBest(f_classif, k=genes), linear_svm())


def svm_rfe(genes: int) -> Pipeline:
    return prepared(RecursiveElimination(genes=genes), linear_svm())


@dataclass(kw_only=True, eq=False, repr=False)
class RecursiveElimination(SelectorMixin, BaseEstimator):
    """Fit one-vs-rest linear SVMs, drop the tenth of the genes that weigh least, and repeat.

    scikit-learn's RFE drops a tenth of the first number each time. Its last step is then from
    about a thousand genes to the panel, which costs it several points.
    """

    genes: int = 20

    def fit(self, X: np.ndarray, y: ArrayLike) -> Self:
        flags, kept = label_binarize(y, classes=np.unique(y)).T, np.arange(X.shape[1])
        self.n_features_in_, profiles = X.shape[1], np.ascontiguousarray(X.T)
        while len(kept) > self.genes:
            values, duals = profiles[kept], np.zeros(flags.shape)
            gram = values.T @ values
            for dual, flag in zip(duals, flags, strict=True):
                svm = SVC(kernel="precomputed").fit(gram, flag)
                dual[svm.support_] = svm.dual_coef_[0]
            heaviest = np.argsort(-np.square(values @ duals.T).sum(axis=1), kind="stable")
            kept = kept[heaviest[: max(int(0.9 * len(kept)), self.genes)]]
        self.support_ = np.isin(np.arange(X.shape[1]), kept)
        return self

    def _get_support_mask(self) -> np.ndarray:
        return self.support_


@dataclass(kw_only=True, eq=False, repr=False)
class SparseRegression(ClassifierMixin, BaseEstimator):
    """An elastic net for each class's flag, half lasso and half ridge. It takes z-scores.

    The penalty is ``share`` of the least that would keep no gene.
    """

    share: float = 0.05
    screened: int = 2000

    def fit(self, X: np.ndarray, y: ArrayLike) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        flags, self.n_features_in_ = np.eye(len(self.classes_))[codes], X.shape[1]
        self.coef_, self.intercept_ = np.zeros((flags.shape[1], X.shape[1])), flags.mean(axis=0)
        for weights, flag in zip(self.coef_, (flags - self.intercept_).T, strict=True):
            pull = np.abs(flag @ X) / len(X)
            genes = np.argsort(-pull)[: self.screened]
            net = ElasticNet(2 * self.share * pull.max(), fit_intercept=False, tol=1e-2)
            weights[genes] = net.fit(X[:, genes], flag).coef_
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_.T + self.intercept_

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.decision_function(X).argmax(axis=1)]

    def get_support(self) -> np.ndarray:
        return np.count_nonzero(self.coef_, axis=0) > 0


@dataclass(kw_only=True, eq=False, repr=False)
class ShrunkenCentroids(ClassifierMixin, BaseEstimator):
    """Nearest shrunken centroids, with the largest threshold that does best on inner folds."""

    thresholds: tuple[float, ...] = (4.0, 3.0, 2.0, 1.0, 0.5, 0.1)
    random_state: Seed = None

    def fit(self, X: np.ndarray, y: ArrayLike) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        search = GridSearchCV(
            NearestCentroid(priors="empirical"),
            {"shrink_threshold": list(self.thresholds)},
            cv=list(inner_folds(codes, 3, generator(self.random_state))),
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*at least 1 zero standard deviation")
            self.centroids_ = search.fit(X, y).best_estimator_
        self.n_features_in_ = X.shape[1]
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.centroids_.predict_proba(X)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.centroids_.predict(X)

    def get_support(self) -> np.ndarray:
        return self.centroids_.deviations_.any(axis=0)
