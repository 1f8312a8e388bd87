"""Anomaly-detecting GANs, one per class. The class that finds a sample least odd wins."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from arrayaudit.methods.mgan_fb.padding import GENE_BLOCK, SAMPLE_BLOCK, in_batches, padded
from arrayaudit.methods.mgan_fb.scaled import ScoringClassifier
from arrayaudit.methods.mgan_fb.sizes import LATENT
from arrayaudit.methods.mgan_fb.standardiser import Standardiser
from arrayaudit.methods.settings import setting

BATCH = 12


@dataclass(kw_only=True, eq=False, repr=False)
class OneVsAllGAN(ScoringClassifier):
    """All the classes' models start alike, and train stacked, each on its own class's samples.

    ``critic_share`` is the weight in the anomaly score of what the discriminator sees; the rest is
    the reconstruction error's.
    """

    steps: int = setting(40, low=1)
    learning_rate: float = setting(1e-4)
    discriminator_rate: float = setting(3e-4)
    critic_share: float = setting(0.1, high=1)

    architecture: ClassVar[str]

    def _gan(self) -> Any:
        from arrayaudit.methods.mgan_fb.rivals.stacked_gans import ARCHITECTURES

        return ARCHITECTURES[self.architecture]

    def _fit(self, X: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> None:
        gan, self.standardiser_ = self._gan(), Standardiser.fit(X)
        members = [np.flatnonzero(codes == code) for code in range(len(self.classes_))]
        rows = np.stack([rng.choice(own, (self.steps, BATCH)) for own in members], axis=1)
        noise = rng.standard_normal((self.steps, 1, BATCH, LATENT), np.float32)
        X = padded(X, SAMPLE_BLOCK, GENE_BLOCK)
        self.weights_ = gan.train(
            gan.first_weights(rng, X.shape[1]),
            self.standardiser_,
            X,
            rows.astype(np.int32),
            noise,
            np.int32(self.steps),
            np.array([self.learning_rate, self.discriminator_rate], np.float32),
        )

    def _scores(self, X: np.ndarray) -> np.ndarray:
        known = self.weights_, self.standardiser_
        parts = in_batches(self._gan().anomaly, known, padded(X, 1, GENE_BLOCK))
        oddness = parts @ [1 - self.critic_share, self.critic_share]
        # Relative to the other classes, or an unusual sample would rank low for all of them.
        return oddness.mean(axis=1, keepdims=True) - oddness


@dataclass(kw_only=True, eq=False, repr=False)
class BiGAN(OneVsAllGAN):
    """An encoder and a generator against a joint discriminator, scored by reconstruction error."""

    critic_share: float = setting(0.0, high=1)

    architecture: ClassVar[str] = "bidirectional"


@dataclass(kw_only=True, eq=False, repr=False)
class EGBAD(OneVsAllGAN):
    """A BiGAN whose score adds the distance between the discriminator's features."""

    architecture: ClassVar[str] = "bidirectional"


@dataclass(kw_only=True, eq=False, repr=False)
class MADGAN(OneVsAllGAN):
    """LSTMs over windows of genes, scored by the discriminator and a fitted z's residual."""

    learning_rate: float = setting(3e-3)
    discriminator_rate: float = setting(1e-3)
    critic_share: float = setting(0.3, high=1)

    architecture: ClassVar[str] = "recurrent"
