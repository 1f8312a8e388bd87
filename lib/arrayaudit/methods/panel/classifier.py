"""The estimator: scale each gene, choose a panel, and calibrate it on inner folds."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from arrayaudit.methods.inner_folds import inner_folds
from arrayaudit.methods.inputs import RULES, RawValuesClassifier, training_data
from arrayaudit.methods.panel.all_genes import fit_all_genes
from arrayaudit.methods.panel.calibration import calibrate
from arrayaudit.methods.panel.scaling import fit_scaling
from arrayaudit.methods.panel.selection import fit_panel
from arrayaudit.methods.panel.training import Linear, Training
from arrayaudit.methods.settings import Seed, generator, setting

INNER_FOLDS = 4
# Two numbers are fitted to the held-out scores, so a large study needs only some of its folds.
ENOUGH_HELD_OUT = 200
# Choosing a panel takes time with the square of its size.
LARGEST_PANEL = 1000


@dataclass(kw_only=True, eq=False, repr=False)
class PanelClassifier(SelectorMixin, RawValuesClassifier):
    """A small gene panel with calibrated probabilities, from raw or logged values.

    Each gene is scaled by itself, so prediction reads only the panel's genes. It takes all the
    training columns, a frame that has the panel's genes by name, or an array of just those genes
    in the order of ``get_support()``. A missing value gets its gene's training mean.

    Parameters
    ----------
    max_genes : the panel's size at most. None uses every gene, which is more accurate.
    random_state : the seed of the inner folds. It moves the probabilities a little, and never the
        panel.

    Attributes
    ----------
    ranking_ : the panel's columns, in the order in which they were chosen.
    coef_, intercept_ : classes x the panel's scaled genes, and a bias per class, in log odds.

    Examples
    --------
    >>> from arrayaudit import load_dataset
    >>> srbct = load_dataset("SRBCT")
    >>> model = PanelClassifier(max_genes=10, random_state=0).fit(srbct.X, srbct.y)
    >>> panel = srbct.X[model.get_feature_names_out()]
    >>> panel.shape, model.score(panel, srbct.y) > 0.95
    ((83, 10), True)
    """

    max_genes: int | None = setting(20, low=1, high=LARGEST_PANEL)
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """``X`` is samples x genes."""
        values, codes, self.classes_ = training_data(self, X, y)
        scaling, scaled = fit_scaling(values)
        del values  # it may be a gigabyte
        trust, shares = scaling.trust, np.bincount(codes) / len(codes)
        model = self._fit_linear(Training(scaled, codes, trust))
        sharpness, prior = self._calibration(scaled, codes, trust, shares)

        self.ranking_, self.genes_ = model.genes, np.sort(model.genes)
        self.scaling_ = scaling.of(self.genes_)
        self.coef_ = sharpness * model.weights[np.argsort(model.genes)].T
        self.intercept_ = sharpness * model.bias + prior * np.log(shares)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Samples x classes."""
        return softmax(self._scores_of_raw(X), axis=1)

    def _fit_linear(self, training: Training) -> Linear:
        if self.max_genes is None:
            return fit_all_genes(training)
        return fit_panel(training, self.max_genes)

    def _calibration(
        self, scaled: np.ndarray, codes: np.ndarray, trust: np.ndarray, shares: np.ndarray
    ) -> tuple[float, float]:
        """Genes are chosen anew in each inner fold, or the held-out scores would be too good."""
        folds, scores, held_out = max(INNER_FOLDS, len(codes) // ENOUGH_HELD_OUT), [], []
        for train, test in inner_folds(codes, folds, generator(self.random_state)):
            model = self._fit_linear(Training(scaled[train], codes[train], trust))
            scores.append(scaled[test][:, model.genes] @ model.weights + model.bias)
            held_out += test.tolist()
            if len(held_out) >= ENOUGH_HELD_OUT:
                break
        if not scores:
            return 1.0, 0.0
        sharpness, prior = calibrate(np.vstack(scores), codes[held_out], shares)
        # The inner fits had fewer samples than the last one, and so deserve less trust.
        return sharpness * (folds / (folds - 1)) ** 0.5, prior

    def _scores_of_raw(self, X: ArrayLike) -> np.ndarray:
        values = self._panel_values(X)
        filled = np.where(np.isnan(values), self.gene_means_[self.genes_], values)
        return self.scaling_(filled) @ self.coef_.T + self.intercept_

    def _panel_values(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            names = self.feature_names_in_[self.genes_]
            if missing := [name for name in names if name not in X.columns]:
                raise ValueError(f"X lacks these genes of the panel: {', '.join(missing[:20])}.")
            if X.columns[X.columns.isin(names)].has_duplicates:
                raise ValueError("X has several columns for one gene of the panel.")
            return check_array(X[names], **RULES)
        values = check_array(X, **RULES)
        if values.shape[1] == len(self.genes_):
            return values
        validate_data(self, X, reset=False, skip_check_array=True)
        return values[:, self.genes_]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.genes_)
