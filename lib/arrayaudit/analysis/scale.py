"""Are new samples on the scale of the training ones?"""

import warnings
from typing import NamedTuple

import numpy as np

from arrayaudit.datasets.dataset import LARGEST_LOG

# A sample from the training population has about 2 / (n + 1) of its genes out of range.
MOST_OUTSIDE, FEWEST_GENES = 0.5, 5
# Past the training samples' levels: this share of their range, and at least so much.
ROOM, LEAST_ROOM_RAW, LEAST_ROOM_LOGGED = 0.5, 0.15, 0.25


class Ranges(NamedTuple):
    """Each gene's lowest and highest value, and those of the samples' medians over some genes."""

    lowest: np.ndarray
    highest: np.ndarray
    levels_of_all: np.ndarray
    levels_of_used: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, used: np.ndarray) -> "Ranges":
        levels = [_levels(part) for part in (X, X[:, used])]
        ends = [np.array([np.nanmin(level), np.nanmax(level)]) for level in levels]
        return cls(np.fmin.reduce(X), np.fmax.reduce(X), *ends)

    def are_off(self, X: np.ndarray, present: np.ndarray, used: np.ndarray) -> np.ndarray:
        """A flag per sample. ``X`` has every training gene, with NaN for those not ``present``."""
        compared = (~np.isnan(X) & (self.highest > self.lowest)).sum(axis=1)
        outside = ((self.lowest > X) | (self.highest < X)) & (self.highest > self.lowest)
        is_outside = (compared >= FEWEST_GENES) & (outside.sum(axis=1) > MOST_OUTSIDE * compared)
        is_whole = present.mean() > 0.95
        low, high = self.levels_of_all if is_whole else self.levels_of_used
        is_logged = np.nanmax(self.highest) < LARGEST_LOG
        room = max(
            ROOM * (high - low), LEAST_ROOM_LOGGED if is_logged else LEAST_ROOM_RAW * abs(high)
        )
        level = _levels(X if is_whole else X[:, used])
        return is_outside | (level < low - room) | (level > high + room)


def _levels(X: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings(
        action="ignore", category=RuntimeWarning
    ):  # a sample with no value
        return np.array([np.nanmedian(row) for row in X])
