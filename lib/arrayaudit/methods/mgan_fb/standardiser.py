"""What the GANs' encoders and discriminators see of a sample in [-1, 1]: its z-scores."""

from typing import Any, NamedTuple

import numpy as np

from arrayaudit.methods.mgan_fb.padding import GENE_BLOCK, padded


class Standardiser(NamedTuple):
    """Padded to a block of genes. A constant gene, or a padded one, becomes 0."""

    mean: Any
    gain: Any

    @classmethod
    def fit(cls, X: np.ndarray) -> "Standardiser":
        spread = X.std(axis=0)
        gain = (spread > 1e-9) / (spread + 1e-3)
        return cls(padded(X.mean(axis=0), GENE_BLOCK), padded(gain, GENE_BLOCK))

    def __call__(self, x: Any) -> Any:
        return (x - self.mean) * self.gain
