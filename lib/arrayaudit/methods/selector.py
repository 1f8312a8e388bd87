"""The scikit-learn selector that every gene search is built on."""

from abc import abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted

from arrayaudit.methods.fitness import BudgetSpent, Fitness
from arrayaudit.methods.information_gain import information_gain
from arrayaudit.methods.inputs import TakesRawValues, training_data
from arrayaudit.methods.loo import Classifier, LeaveOneOutScorer
from arrayaudit.methods.settings import Seed, generator, setting

SCALERS = {"standard": StandardScaler, "range": MinMaxScaler}
# So small that the number of genes only settles ties in accuracy.
TIES_TO_FEWER_GENES = 1e-4


@dataclass(kw_only=True, eq=False, repr=False)
class SubsetSearch(SelectorMixin, TakesRawValues):
    """Chooses genes by searching for the subset of best leave-one-out accuracy.

    Parameters
    ----------
    max_genes : a hard cap on the genes chosen.
    max_evaluations : stop after scoring this many distinct subsets.
    C : the linear SVM's penalty.
    scaling : "standard" (z-scores) or "range" ([0, 1], as in Weka). Missing values get the mean.
    random_state : the seed.

    Attributes
    ----------
    loocv_accuracy_, loocv_predictions_ : the search's own score (0 to 1) and the labels behind it.
        The genes were chosen to raise this score, so it overstates accuracy on new samples. For
        that, cross-validate ``with_classifier()``.
    history_ : a row per improvement, with ``evaluations``, ``seconds``, ``accuracy``, ``n_genes``.
    n_evaluations_ : distinct subsets scored.
    kernel_seconds_ : the time spent scoring them.
    """

    max_genes: int | None = setting(None, low=1)
    max_evaluations: int | None = setting(None, low=1)
    C: float = setting(1.0)
    scaling: str = setting("standard", among=SCALERS)
    random_state: Seed = None

    classifier: ClassVar[Classifier] = "svm"
    smallness: ClassVar[float] = TIES_TO_FEWER_GENES

    @abstractmethod
    def _search(
        self, fitness: Fitness, X: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Put subsets to ``fitness``, which remembers the best and ends the search on budget."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Search ``X`` (samples x genes, raw values) for genes that predict the labels ``y``."""
        values, codes, classes = training_data(self, X, y)
        values, labels = SCALERS[self.scaling]().fit_transform(values), classes[codes]
        scorer = LeaveOneOutScorer(values, labels, self.C, self.classifier)
        fitness = Fitness(scorer, self.smallness, self.max_genes, self.max_evaluations)
        with suppress(BudgetSpent):
            self._search(fitness, values, labels, generator(self.random_state))

        best = fitness.history[-1]
        self.support_ = np.isin(np.arange(scorer.n_genes), best.genes)
        self.loocv_predictions_ = scorer.predict(best.genes)
        self.loocv_accuracy_ = float(np.mean(self.loocv_predictions_ == labels))
        self.n_evaluations_, self.kernel_seconds_ = fitness.evaluations, fitness.kernel_seconds
        self.history_ = pd.DataFrame(
            [(*step[:3], len(step.genes)) for step in fitness.history],
            columns=["evaluations", "seconds", "accuracy", "n_genes"],
        )
        return self

    def with_budget(self, evaluations: int) -> Self:
        """A copy that searches until it has scored so many subsets, in any number of rounds."""
        # A round offers 20 subsets or more. The bound ends a search that has run out of new ones.
        rounds = dict.fromkeys(
            {"generations", "rounds"} & set(self.get_params()), evaluations // 5 + 1
        )
        return clone(self).set_params(max_evaluations=evaluations, **rounds)

    def with_classifier(self) -> Pipeline:
        """This selector, followed by the scaling and classifier that its search scores."""
        last = (
            SVC(kernel="linear", C=self.C) if self.classifier == "svm" else KNeighborsClassifier(1)
        )
        imputer = SimpleImputer(keep_empty_features=True)
        return make_pipeline(self, imputer, SCALERS[self.scaling](), last)

    def fit_details(self) -> dict[str, Any]:
        """What a stored fold keeps of this fit, beside its predictions."""
        return {
            "own_score": self.loocv_accuracy_,
            "evaluations": self.n_evaluations_,
            "history": self.history_.drop(columns="seconds").to_dict("list"),
        }

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_


def informative_genes(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The genes with information gain above 0, best first, and their weights (GSP's Eq. 1).

    On noise there may be none. Nothing then favours one gene, so all that vary weigh the same.
    """
    gain = information_gain(X, y)
    if not gain.any():
        varies = np.ptp(X, axis=0) > 0
        gain = varies.astype(float) if varies.any() else np.ones(X.shape[1])
    genes = np.argsort(-gain, kind="stable")[: np.count_nonzero(gain)]
    return genes, gain[genes] / gain.sum()
