"""An expression matrix with its labels."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

# Technical replicates correlate at 0.99 or so. Only a copy, rescaled or rounded, gets this close.
DUPLICATE_CORRELATION = 0.99999


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """``X`` is samples x genes, ``y`` the class names, ``test`` the study's own test rows."""

    name: str
    X: pd.DataFrame
    y: pd.Series
    test: np.ndarray | None = None

    def __repr__(self) -> str:
        samples, genes = self.X.shape
        return (
            f"<Dataset {self.name}: {samples} samples x {genes} genes, {self.y.nunique()} classes>"
        )

    def training_part(self) -> "Dataset":
        """Without the study's own test set, if it has one."""
        return (
            self
            if self.test is None
            else Dataset(self.name, self.X[~self.test], self.y[~self.test])
        )

    def fingerprint(self) -> str:
        """A checksum of the values and gene names."""
        digest = hashlib.sha256(np.ascontiguousarray(self.X, dtype=float).data)
        digest.update("\0".join(map(str, self.X.columns)).encode())
        return digest.hexdigest()

    @cached_property
    def profile_ids(self) -> np.ndarray:
        """One number per sample, shared by samples that are copies of one profile."""
        values = self.X.to_numpy(dtype=float)
        centred = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
        lengths = np.linalg.norm(centred, axis=1)
        alike = centred @ centred.T > DUPLICATE_CORRELATION * np.outer(lengths, lengths)
        return connected_components(alike, directed=False)[1]
