"""Put genes on one scale, each by itself, so that a panel needs no other gene."""

from typing import NamedTuple

import numpy as np

# arcsinh is linear up to this many typical values, and a logarithm beyond. So raw intensities and
# counts are logged, while values that are logs already hardly change.
LINEAR_RANGE = 2
# z-scores level off here, so that no one wild value decides a call.
SOFT_LIMIT = 3
# A gene that varies this share of the typical gene's amount is trusted half as much.
QUIET = 0.3


class Scaling(NamedTuple):
    cofactor: float
    mean: np.ndarray
    deviation: np.ndarray  # infinite for a constant gene

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return _limited((np.arcsinh(X / self.cofactor) - self.mean) / self.deviation)

    def of(self, genes: np.ndarray) -> "Scaling":
        return Scaling(self.cofactor, self.mean[genes], self.deviation[genes])

    @property
    def trust(self) -> np.ndarray:
        """From 0 to 1. What a nearly flat gene shows is mostly the measurement's noise."""
        spread = np.where(np.isinf(self.deviation), 0, self.deviation)
        typical = np.median(spread[spread > 0]) if spread.any() else 1
        return (spread / (spread + QUIET * typical)).astype(np.float32)


def fit_scaling(X: np.ndarray) -> tuple[Scaling, np.ndarray]:
    """The scaling, and ``X`` under it in single precision."""
    sizes = np.abs(X.flat[:: X.size // 20_000 | 1])
    cofactor = LINEAR_RANGE * float(np.median(sizes[sizes > 0])) if sizes.any() else 1.0
    z = np.divide(X, cofactor, out=np.empty(X.shape, np.float32), casting="same_kind")
    np.arcsinh(z, out=z)
    mean = z.mean(axis=0, dtype=float).astype(np.float32)
    z -= mean
    deviation = np.sqrt(np.einsum("ij,ij->j", z, z) / len(z))
    deviation[deviation <= 1e-6 * np.abs(mean)] = np.inf
    z /= deviation
    return Scaling(cofactor, mean.astype(float), deviation.astype(float)), _limited(z)


def _limited(z: np.ndarray) -> np.ndarray:
    z /= SOFT_LIMIT
    np.tanh(z, out=z)
    z *= SOFT_LIMIT
    return z
