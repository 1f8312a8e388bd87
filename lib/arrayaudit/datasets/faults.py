"""Checks for faults in any expression matrix. docs/auditing.md gives their thresholds."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import kruskal

from arrayaudit.datasets.dataset import LARGEST_LOG, Dataset, correlations
from arrayaudit.errors import listed

# An odd sample's likeness is under this share of the typical one, if that is high enough to tell.
ODD_SHARE, LEAST_TYPICAL_LIKENESS = 0.5, 0.4
BRIGHTER, BRIGHTNESS_P = 1.5, 0.001
SMALL_CLASS = 5

Fault = tuple[str, str]


def find_faults(dataset: Dataset) -> pd.DataFrame:
    """One row per fault, with the ``check`` that found it and the ``finding``."""
    checks = (
        _copies,
        _odd_samples,
        _confounded_brightness,
        _missing,
        _repeated_genes,
        _small_classes,
    )
    found = [fault for check in checks for fault in check(dataset)]
    return pd.DataFrame(found, columns=["check", "finding"])


def likeness(dataset: Dataset) -> pd.Series:
    """Each sample's median Spearman correlation with the others."""
    alike = correlations(dataset.some_genes().rank(axis=1).to_numpy())
    np.fill_diagonal(alike, np.nan)
    return pd.Series(np.nanmedian(alike, axis=1), dataset.X.index)


def odd_samples(dataset: Dataset) -> np.ndarray:
    """A mask of the samples that are unlike the others."""
    alike = likeness(dataset).to_numpy()
    typical = np.median(alike)
    return (alike < ODD_SHARE * typical) & (typical >= LEAST_TYPICAL_LIKENESS)


def brightness(dataset: Dataset) -> pd.Series:
    """Each sample's mean intensity. Values that look logged are taken to be in base 2."""
    values = dataset.some_genes()
    return 2 ** values.mean(axis=1) if looks_logged(values) else values.mean(axis=1)


def looks_logged(values: pd.DataFrame) -> bool:
    return bool(values.abs().max(axis=None) < LARGEST_LOG)


def _copies(dataset: Dataset) -> Iterator[Fault]:
    for profile in np.flatnonzero(np.bincount(dataset.profile_ids) > 1):
        rows = np.flatnonzero(dataset.profile_ids == profile)
        spread = dataset.X.iloc[rows].std(axis=1)
        factor = spread.max() / spread.min() if spread.min() > 0 else 1
        how = "equal" if factor < 1 + 1e-9 else f"one profile, a factor of {factor:.3f} apart"
        clash = ", yet their classes differ" * (dataset.y.iloc[rows].nunique() > 1)
        yield "duplicate samples", f"samples {listed(dataset.X.index[rows])} are {how}{clash}"


def _odd_samples(dataset: Dataset) -> Iterator[Fault]:
    if (odd := odd_samples(dataset)).any():
        alike = likeness(dataset)
        finding = (
            f"samples {listed(alike.index[odd])} correlate with the others at "
            f"{alike[odd].median():.2f}, against a typical {alike.median():.2f}"
        )
        yield "unlike the others", finding


def _confounded_brightness(dataset: Dataset) -> Iterator[Fault]:
    level = brightness(dataset).to_numpy()
    training = np.ones(len(level), bool) if dataset.test is None else ~dataset.test
    groupings = {
        "class": pd.Series(level[training]).groupby(dataset.y.to_numpy()[training]),
        "split": pd.Series(level).groupby(np.where(training, "training", "test")),
    }
    for name, groups in groupings.items():
        medians = groups.median()
        if not medians.max() > BRIGHTER * medians.min() > 0:
            continue
        p = kruskal(*(group.dropna() for _, group in groups)).pvalue
        if p < BRIGHTNESS_P:
            finding = (
                f"the median {medians.idxmax()} sample is {medians.max() / medians.min():.1f} "
                f"times as bright as the median {medians.idxmin()} one (p = {p:.1g})"
            )
            yield f"brightness goes with {name}", finding


def _missing(dataset: Dataset) -> Iterator[Fault]:
    missing = dataset.X.isna().to_numpy()
    if missing.any():
        finding = (
            f"{missing.sum():,} cells ({missing.mean():.1%}) in {missing.any(axis=0).sum():,} "
            f"genes, of which {missing.all(axis=0).sum():,} have no value at all"
        )
        yield "missing values", finding


def repeated_genes(dataset: Dataset) -> np.ndarray:
    """A mask of the genes that vary, and equal an earlier gene in every sample."""
    values = dataset.X.to_numpy()
    checksums = np.zeros(values.shape[1])
    for weight, row in zip(np.random.default_rng(0).random(len(values)), values, strict=True):
        checksums += weight * np.nan_to_num(row)
    # Genes of two or three levels, such as low counts, are equal by chance.
    candidates = np.flatnonzero(pd.Series(checksums).duplicated())
    varied = [gene for gene in candidates if len(pd.unique(values[:, gene])) > 3]
    return np.isin(np.arange(values.shape[1]), varied)


def _repeated_genes(dataset: Dataset) -> Iterator[Fault]:
    if (repeats := repeated_genes(dataset)).any():
        names = listed(dataset.X.columns[repeats], 3)
        yield "duplicate genes", f"genes that repeat an earlier one: {repeats.sum():,} ({names})"


def _small_classes(dataset: Dataset) -> Iterator[Fault]:
    sizes = dataset.y.value_counts()
    if small := [f"{name} has {size}" for name, size in sizes[sizes < SMALL_CLASS].items()]:
        yield "small classes", f"class {listed(small)} samples; the largest has {sizes.max()}"
