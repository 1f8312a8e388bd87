"""Everything random in MGAN-FB's training is drawn beforehand, alike for every back end."""

import math

import numpy as np

from arrayaudit.methods.mgan_fb.sizes import GENERATED_BATCH, HIDDEN, LATENT, REAL_BATCH

VALIDATION_SHARE = 0.2
NOISE = 0.5


def noise(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return NOISE * rng.standard_normal((*shape, LATENT), np.float32)


def dropout_masks(rng: np.random.Generator, rate: float, *shape: int) -> np.ndarray:
    return ((rng.random((*shape, HIDDEN)) >= rate) / (1 - rate)).astype(np.float32)


def validation_shares(rng: np.random.Generator, codes: np.ndarray) -> np.ndarray:
    """A fifth of each class, rounded, is for validation. Each such class weighs the same in it."""
    shares = np.zeros(len(codes))
    for code in np.unique(codes):
        members = rng.permutation(np.flatnonzero(codes == code))
        chosen = members[: round(VALIDATION_SHARE * len(members))]
        shares[chosen] = 1 / max(len(chosen), 1)
    return shares / max(shares.sum(), 1)


def batches(
    rng: np.random.Generator, codes: np.ndarray, allowed: np.ndarray, *shape: int
) -> np.ndarray:
    """Rows from shuffled passes. Those that the generator copies come evenly from the classes."""
    rows = np.flatnonzero(allowed)
    passes = np.tile(rows, (math.prod(shape) * REAL_BATCH // len(rows) + 1, 1))
    chosen = np.resize(rng.permuted(passes, axis=1), (*shape, REAL_BATCH))
    rarity = 1 / np.bincount(codes[rows])[codes[rows]]
    chosen[..., :GENERATED_BATCH] = rng.choice(
        rows, (*shape, GENERATED_BATCH), p=rarity / rarity.sum()
    )
    return chosen.astype(np.int32)
