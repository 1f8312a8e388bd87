"""The ensemble: resample, train a network on each view of each resample, and vote."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from arrayaudit.methods.ensemble.committee import Committee, Inputs, stacked
from arrayaudit.methods.ensemble.perceptrons import random_weights
from arrayaudit.methods.ensemble.training_set import TrainingSet
from arrayaudit.methods.ensemble.views import View, paper_views
from arrayaudit.methods.inputs import (
    RawValuesClassifier,
    new_samples,
    training_data,
)
from arrayaudit.methods.settings import Seed, check_settings, generator, setting

# Resamples trained at once, and samples predicted at once. Both bound the memory.
COMMITTEE_SIZE, BATCH = 100, 500


@dataclass(kw_only=True, eq=False, repr=False)
class EnsembleNetClassifier(RawValuesClassifier):
    """Bagged networks on three views: Liu, Cui, Jiang and Ma, BMC Bioinformatics 5:136 (2004).

    Each bootstrap resample gets a network on its top 30 genes by rank-sum, one on its top 15
    principal components, and one on 30 genes by masked-out clustering. The three are averaged, and
    the resamples vote. A missing value gets its gene's mean in the training data.

    Parameters
    ----------
    views : by name. The default is ``paper_views()``.
    n_resamples : members of the ensemble.
    resampling : "bagging"; "boosting" (AdaBoost, by resampling); or "none".
    voting : "soft" averages the members' confidences; "hard" counts their choices.
    hidden_units : tanh units in each network.
    steps, learning_rate, weight_decay : of full-batch Adam on the cross-entropy.
    random_state : the seed.

    Attributes
    ----------
    oob_score_, oob_decision_function_ : the accuracy (0 to 1) and the votes for training samples,
        from the resamples that left them out. NaN where there are none, or unless bagging.
    gene_frequency_ : genes x views that choose genes: the share of resamples that chose each.

    Examples
    --------
    >>> from arrayaudit import load_dataset
    >>> colon = load_dataset("Colon")
    >>> model = EnsembleNetClassifier(random_state=0).fit(colon.X, colon.y)
    >>> model.oob_score_ > 0.8, model.gene_frequency_.sum().round().to_dict()
    (True, {'rank-sum': 30.0, 'clustering': 30.0})
    """

    views: dict[str, View] | None = None
    n_resamples: int = setting(100, low=1)
    resampling: str = setting("bagging", among=["bagging", "boosting", "none"])
    voting: str = setting("soft", among=["soft", "hard"])
    hidden_units: int = setting(10, low=1)
    steps: int = setting(100, low=1)
    learning_rate: float = setting(0.02)
    weight_decay: float = setting(0.01)
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """``X`` is samples x genes, raw values."""
        values, codes, self.classes_ = training_data(self, X, y)
        self.views_ = self.views or paper_views()
        for view in self.views_.values():
            check_settings(view)
        training = TrainingSet(values, codes, generator(self.random_state))
        members = self._boost(training) if self.resampling == "boosting" else self._bag(training)
        self.committees_, says = zip(*members, strict=True)
        self.say_ = np.concatenate(says) / np.concatenate(says).sum()
        self._score_out_of_bag(training)
        self.gene_frequency_ = self._gene_frequency()
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each class's share of the vote, as samples x classes."""
        return self._scores_of_raw(X)

    def view_confidence(self, X: ArrayLike) -> dict[str, np.ndarray]:
        """Each view's own soft vote, as samples x classes."""
        batches = self._confidence(new_samples(self, X))
        votes = np.hstack([np.tensordot(self.say_, batch, (0, 1)) for batch in batches])
        return dict(zip(self.views_, votes, strict=True))

    def fit_details(self) -> dict[str, Any]:
        """What a stored fold keeps of this fit, beside its predictions."""
        return {"oob_score": None if np.isnan(self.oob_score_) else self.oob_score_}

    def _scores_of_raw(self, X: ArrayLike) -> np.ndarray:
        batches = self._confidence(new_samples(self, X))
        votes = (self._votes(batch.mean(axis=0)) for batch in batches)
        return np.vstack([np.tensordot(self.say_, batch, 1) for batch in votes])

    def _bag(self, training: TrainingSet) -> Iterator[tuple[Committee, np.ndarray]]:
        n = len(training.codes)
        for first in range(0, self.n_resamples, COMMITTEE_SIZE):
            size = min(COMMITTEE_SIZE, self.n_resamples - first)
            counts = np.ones((size, n), dtype=int)
            if self.resampling == "bagging":
                counts = training.rng.multinomial(n, np.full(n, 1 / n), size)
            yield self._train(training, counts), np.ones(size)

    def _boost(self, training: TrainingSet) -> Iterator[tuple[Committee, np.ndarray]]:
        """Multi-class AdaBoost (SAMME). After a perfect or useless member, it starts afresh."""
        n, classes = len(training.codes), len(self.classes_)
        chances = even = np.full(n, 1 / n)
        for _ in range(self.n_resamples):
            member = self._train(training, training.rng.multinomial(n, chances, 1))
            wrong = member.confidence(training.X).mean(axis=(0, 1)).argmax(axis=1) != training.codes
            # A perfect member counts as half a sample wrong, so that its say is finite.
            error = chances[wrong].sum() if wrong.any() else 0.5 / n
            odds = (classes - 1) * (1 - error) / error
            chances = chances * np.where(wrong, odds, 1) if wrong.any() and odds > 1 else even
            chances = chances / chances.sum()
            yield member, np.log([max(odds, 1 + 1e-9)])

    def _train(self, training: TrainingSet, counts: np.ndarray) -> Committee:
        from arrayaudit.methods.ensemble.networks import train

        projections = [view.fit_resamples(training, counts) for view in self.views_.values()]
        features = [projection.features(training.X) for projection in projections]
        views = [Inputs.fit(*pair, counts) for pair in zip(projections, features, strict=True)]
        inputs = stacked(views, features)
        sizes = len(inputs), inputs.shape[1], self.hidden_units, len(self.classes_)
        start, seen = random_weights(training.rng, *sizes), np.tile(counts, (len(views), 1))
        schedule = self.steps, self.learning_rate, self.weight_decay
        return Committee(views, train(start, inputs, training.codes, seen, *schedule), counts)

    def _confidence(self, X: np.ndarray) -> Iterator[np.ndarray]:
        """Views x resamples x samples x classes, for one batch of samples after another."""
        for first in range(0, len(X), BATCH):
            batch = X[first : first + BATCH]
            yield np.hstack([committee.confidence(batch) for committee in self.committees_])

    def _votes(self, confidence: np.ndarray) -> np.ndarray:
        if self.voting == "soft":
            return confidence
        return np.eye(len(self.classes_))[confidence.argmax(axis=-1)]

    def _score_out_of_bag(self, training: TrainingSet) -> None:
        self.oob_decision_function_ = np.full((len(training.X), len(self.classes_)), np.nan)
        self.oob_score_ = np.nan
        left_out = np.vstack([committee.counts for committee in self.committees_]) == 0
        scored = left_out.any(axis=0)
        if self.resampling == "bagging" and scored.any():
            votes = np.hstack([self._votes(c.mean(axis=0)) for c in self._confidence(training.X)])
            totals = (votes * left_out[..., None]).sum(axis=0)[scored]
            self.oob_decision_function_[scored] = totals / totals.sum(axis=1, keepdims=True)
            self.oob_score_ = float(np.mean(totals.argmax(axis=1) == training.codes[scored]))

    def _gene_frequency(self) -> pd.DataFrame:
        uses = np.zeros((self.n_features_in_, len(self.views_)))
        for committee in self.committees_:
            for column, view in enumerate(committee.views):
                for genes in view.projection.genes:
                    uses[genes, column] += 1
        names = getattr(self, "feature_names_in_", None)
        return pd.DataFrame(uses / self.n_resamples, names, list(self.views_)).loc[:, uses.any(0)]
