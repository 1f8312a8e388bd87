"""Round arrays up to a few fixed shapes, so that fits and predictions share their traces."""

from collections.abc import Callable
from typing import Any

import numpy as np

GENE_BLOCK, SAMPLE_BLOCK, BATCH = 256, 128, 32


def padded(array: np.ndarray, *blocks: int) -> np.ndarray:
    """With zeros, up to a multiple of each leading axis's block; in single precision."""
    extra = [(0, -size % block) for size, block in zip(array.shape, blocks, strict=False)]
    return np.pad(array.astype(np.float32), extra + [(0, 0)] * (array.ndim - len(blocks)))


def in_batches(
    function: Callable[..., np.ndarray], fixed: tuple[Any, ...], *arrays: np.ndarray
) -> np.ndarray:
    """Apply ``function`` to the ``fixed`` arguments and ``BATCH`` rows of each array at a time."""
    rows = len(arrays[0])
    batches = (
        [padded(a[first : first + BATCH], BATCH) for a in arrays] for first in range(0, rows, BATCH)
    )
    return np.concatenate([function(*fixed, *batch) for batch in batches])[:rows].astype(float)
