"""MGAN-FB: bundle, train the GAN, then fit a head on real and generated samples."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from arrayaudit.methods.mgan_fb import draws
from arrayaudit.methods.mgan_fb.bundling import FeatureBundler
from arrayaudit.methods.mgan_fb.heads import fit_head
from arrayaudit.methods.mgan_fb.padding import GENE_BLOCK, SAMPLE_BLOCK, in_batches, padded
from arrayaudit.methods.mgan_fb.scaled import ScaledClassifier
from arrayaudit.methods.mgan_fb.sizes import GENERATED_BATCH, HIDDEN, REAL_BATCH, STEPS_PER_ROUND
from arrayaudit.methods.mgan_fb.standardiser import Standardiser
from arrayaudit.methods.settings import Seed, generator, setting

LOSS_WEIGHTS = {"encoding": 1e-3, "reconstruction": 1, "discrimination": 1e-3, "classification": 1}
DROPOUT_COPIES = 5


@dataclass(kw_only=True, eq=False, repr=False)
class MGANFBClassifier(ScaledClassifier):
    """A multi-class GAN with feature bundling: Zeng, Zhang, Xiao and Sui, Sci Rep 15:5239 (2025).

    An encoder, a decoder and a second encoder make samples of a given class. The discriminator
    learns the classes and "fake". Generated samples then bring each class up to the largest one's
    size, and a head is fitted on the discriminator's features. docs/mgan_fb.md gives our readings.

    Parameters
    ----------
    head : "tree", on the softmax's margins; "tree on code"; or "bp", a small network on the code.
    bundling, encoder_decoder, multiclass_softmax : the paper's three modules.
    floor_quantile : see ``FeatureBundler``.
    learning_rate, generator_rate : Adam's, for the discriminator and the generator.
    weigh_losses : bring the generator's three losses to one scale; the paper adds them as they are.
    dropout : the share of the discriminator's hidden units.
    max_rounds, patience : a round is 10 batches. Training stops after ``patience`` rounds in which
        the validation accuracy, averaged over classes, gains less than a point.
    hold_out : keep the validation samples out of training until that stop.
    last_rounds : follow the stop, on all the samples.
    random_state : the seed.

    Attributes
    ----------
    history_ : a row per round, with the four losses and the validation accuracy.

    Examples
    --------
    >>> from arrayaudit import load_dataset
    >>> srbct = load_dataset("SRBCT")
    >>> model = MGANFBClassifier(random_state=0).fit(srbct.X, srbct.y)
    >>> model.predict(model.generate("BL", 3, random_state=0)).tolist()
    ['BL', 'BL', 'BL']
    """

    head: str = setting("tree", among=["tree", "tree on code", "bp"])
    bundling: bool = setting(True, among=[True, False])
    encoder_decoder: bool = setting(True, among=[True, False])
    multiclass_softmax: bool = setting(True, among=[True, False])
    floor_quantile: float = setting(0.0, high=1)
    learning_rate: float = setting(3e-4)
    generator_rate: float = setting(2e-3)
    weigh_losses: bool = setting(True, among=[True, False])
    dropout: float = setting(0.4, high=0.99)
    max_rounds: int = setting(20, low=1)
    patience: int = setting(5, low=1)
    hold_out: bool = setting(True, among=[True, False])
    last_rounds: int = setting(5)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The head's probabilities, as samples x classes."""
        return self._scores_of_raw(X)

    def generate(self, label: Any, n_samples: int = 1, random_state: Seed = None) -> pd.DataFrame:
        """New samples of one class, in the training data's units.

        Bundling can't be undone, so the genes of a bundle are NaN.
        """
        check_is_fitted(self)
        if label not in self.classes_.tolist():
            raise ValueError(f"{label!r} is not one of the classes {self.classes_.tolist()}.")
        if n_samples < 1:
            raise ValueError(f"n_samples must be at least 1, not {n_samples}.")
        codes = np.full(n_samples, self.classes_.tolist().index(label))
        scaler, made = self.scaler_[-1], self._generate(codes, generator(random_state))
        values = scaler.inverse_transform(made[:, : scaler.n_features_in_])
        if self.bundling:
            values = self.scaler_[0].unbundled(values)
        return pd.DataFrame(values, columns=getattr(self, "feature_names_in_", None))

    def networks(self) -> dict[str, Any]:
        """The Keras models that a fit runs. They give the structure only, and hold no weights."""
        check_is_fitted(self)
        return self._trainer().gan.networks

    def fit_details(self) -> dict[str, Any]:
        """What a stored fold keeps of this fit, beside its predictions."""
        merged = self.scaler_[0].n_merged_ if self.bundling else 0
        return {"rounds": len(self.history_), "genes_merged": merged}

    def _before_scaling(self) -> list[BaseEstimator]:
        return [FeatureBundler(floor_quantile=self.floor_quantile)] * self.bundling

    def _fit(self, X: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> None:
        self.standardiser_, self.training_classes_ = Standardiser.fit(X), codes
        X = padded(X, 1, GENE_BLOCK)
        self._train(X, codes, rng)

        sizes = np.bincount(codes)
        wanted = np.repeat(np.arange(len(sizes)), sizes.max() - sizes)
        balanced = np.vstack([X, self._generate(wanted, rng)]) if len(wanted) else X
        masks = draws.dropout_masks(rng, self.dropout, DROPOUT_COPIES, len(balanced))
        features = np.vstack([self._features(balanced, mask) for mask in masks])
        self.head_ = fit_head(self.head, features, np.tile([*codes, *wanted], DROPOUT_COPIES), rng)

    def _train(self, X: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> None:
        from arrayaudit.methods.mgan_fb.training import Data, Draws, Schedule

        classes, validation = len(self.classes_), draws.validation_shares(rng, codes)
        trained_on = np.array([(validation == 0) | (not self.hold_out), np.ones(len(X), bool)])
        # Without the multi-class softmax, every real sample is of its first class.
        targets = np.eye(classes + 1)[codes * self.multiclass_softmax]
        data = Data(
            padded(X, SAMPLE_BLOCK),
            padded(np.eye(classes)[codes], SAMPLE_BLOCK),
            padded(targets, SAMPLE_BLOCK),
            padded(validation, SAMPLE_BLOCK),
            padded(trained_on[..., None], 1, SAMPLE_BLOCK),
            self.standardiser_,
        )
        # Drawn for whole blocks of rounds, so that other schedules share the trace.
        steps = math.ceil((self.max_rounds + self.last_rounds) / 32) * 32, STEPS_PER_ROUND
        drawn = Draws(
            np.array([draws.batches(rng, codes, allowed, *steps) for allowed in trained_on]),
            draws.noise(rng, *steps, GENERATED_BATCH),
            draws.dropout_masks(rng, self.dropout, *steps, REAL_BATCH + GENERATED_BATCH),
        )
        weights = list(LOSS_WEIGHTS.values()) if self.weigh_losses else [1, X.shape[1], 1, 1]
        plan = Schedule(
            *np.array([self.max_rounds, self.patience, self.last_rounds], np.int32),
            *(np.array(a, np.float32) for a in (self.learning_rate, self.generator_rate, weights)),
        )
        trainer = self._trainer()
        result = trainer.train(trainer.gan.first_weights(rng), data, drawn, plan)
        self.discriminator_, self.decoder_ = result.discriminator, result.decoder
        self.training_codes_ = result.codes[: len(X)]
        columns = [*LOSS_WEIGHTS, "validation accuracy"]
        self.history_ = pd.DataFrame(result.history[: result.rounds], columns=columns)
        self.history_.index = pd.RangeIndex(1, len(self.history_) + 1, name="round")

    def _trainer(self) -> Any:
        from arrayaudit.methods.mgan_fb.training import trainer

        return trainer(len(self.standardiser_.mean), len(self.classes_), self.encoder_decoder)

    def _generate(self, classes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Each from the code of a random training sample of its class, with noise."""
        sources = [rng.choice(np.flatnonzero(self.training_classes_ == one)) for one in classes]
        codes = self.training_codes_[sources] + draws.noise(rng, len(classes))
        known = self.decoder_, self.standardiser_
        return in_batches(
            self._trainer().gan.generate, known, codes, np.eye(len(self.classes_))[classes]
        )

    def _features(self, X: np.ndarray, kept: np.ndarray) -> np.ndarray:
        known = *self.discriminator_, self.standardiser_
        return in_batches(self._trainer().gan.features, known, X, kept)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        features = self._features(padded(X, 1, GENE_BLOCK), np.ones((len(X), HIDDEN)))
        return self.head_.predict_proba(features)
