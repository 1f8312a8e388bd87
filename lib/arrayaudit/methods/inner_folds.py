"""Folds inside a training set, for an estimator's own choices."""

from collections.abc import Iterator

import numpy as np


def inner_folds(
    codes: np.ndarray, folds: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Stratified training and held-out rows. Every class is in every training part."""
    fold_of = np.argsort(np.lexsort((rng.random(len(codes)), codes))) % folds
    fold_of[np.bincount(codes)[codes] == 1] = -1
    for fold in np.unique(fold_of[fold_of >= 0]):
        yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
