"""An expression matrix with its labels."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

# Technical replicates correlate at 0.99 or so. Only a copy, rescaled or rounded, gets this close.
DUPLICATE_CORRELATION = 0.99999
# Where all samples are nearly alike, a copy is still this much closer than a typical pair.
DUPLICATE_CLOSENESS = 1000
# With fewer genes, distinct samples correlate perfectly by chance. More add time and nothing else.
FEWEST_COMPARED, MOST_COMPARED = 10, 5000
# No log intensity is this large.
LARGEST_LOG = 40


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """``X`` is samples x genes, ``y`` the class names, ``test`` the study's own test rows.

    Samples of one of the ``groups``, such as a patient, stay in one fold. ``notes`` says how a
    user's file was read.
    """

    name: str
    X: pd.DataFrame
    y: pd.Series
    test: np.ndarray | None = None
    groups: pd.Series | None = None
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        samples, genes = self.X.shape
        return (
            f"<Dataset {self.name}: {samples} samples x {genes} genes, {self.y.nunique()} classes>"
        )

    def rows(self, kept: np.ndarray) -> "Dataset":
        """Only the samples that the mask ``kept`` flags, with no test set."""
        groups = None if self.groups is None else self.groups[kept]
        return Dataset(self.name, self.X[kept], self.y[kept], None, groups, self.notes)

    def training_part(self) -> "Dataset":
        """Without the study's own test set, if it has one."""
        return self if self.test is None else self.rows(~self.test)

    def some_genes(self) -> pd.DataFrame:
        """Enough genes to compare samples by, evenly spaced."""
        return self.X.iloc[:, :: -(-self.X.shape[1] // MOST_COMPARED)]

    @cached_property
    def fingerprint(self) -> str:
        """A checksum of the values and gene names."""
        digest = hashlib.sha256(np.ascontiguousarray(self.X, dtype=float).data)
        digest.update("\0".join(map(str, self.X.columns)).encode())
        return digest.hexdigest()

    @cached_property
    def profile_ids(self) -> np.ndarray:
        """One number per sample, shared by samples that are copies of one profile."""
        values = self.some_genes().to_numpy(dtype=float)
        if values.shape[1] < FEWEST_COMPARED:
            return pd.factorize(pd.Series([row.tobytes() for row in values]))[0]
        apart = 1 - correlations(values)
        closest = min(1 - DUPLICATE_CORRELATION, np.median(apart) / DUPLICATE_CLOSENESS + 1e-12)
        return connected_components(apart < closest, directed=False)[1]

    @cached_property
    def units(self) -> np.ndarray:
        """One number per sample, shared by samples that a split must not part."""
        if self.groups is None:
            return self.profile_ids
        copies, groups = self.profile_ids, pd.factorize(self.groups)[0]
        linked = (copies[:, None] == copies) | (groups[:, None] == groups)
        return connected_components(linked, directed=False)[1]


def correlations(values: np.ndarray) -> np.ndarray:
    """Between rows. A missing value counts as its row's mean, and a flat row correlates at 0."""
    known = ~np.isnan(values)
    means = values.sum(axis=1, where=known) / np.maximum(known.sum(axis=1), 1)
    centred = np.where(known, values - means[:, None], 0)
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
    return centred @ centred.T
