"""Raw RNA-seq counts. Each sample is scaled by itself, so no fold learns from another."""

import numpy as np
import pandas as pd

from arrayaudit.errors import ArrayAuditError

FEWEST_GENES, LEAST_LARGEST = 100, 20


def are_counts(X: pd.DataFrame, answer: str = "auto") -> bool:
    """Whole numbers from 0 up, over many genes; unless ``answer`` is "yes" or "no"."""
    if answer not in ("auto", "yes", "no"):
        raise ArrayAuditError(f"counts must be 'auto', 'yes' or 'no', not {answer!r}.")
    values = X.to_numpy()
    if answer == "yes" and np.nanmin(values) < 0:
        raise ArrayAuditError("--counts yes was given, but some values are below 0.")
    if answer != "auto":
        return answer == "yes"
    is_wide = X.shape[1] >= FEWEST_GENES and np.nanmin(values) == 0
    return bool(
        is_wide
        and np.nanmax(values) > LEAST_LARGEST
        and not any(np.any(row % 1 > 0) for row in values)
    )


def log_counts(counts: np.ndarray, depths: np.ndarray, depth: float) -> np.ndarray:
    """log2(1 + count), with each sample scaled from its own number of reads to ``depth``."""
    scaled = counts * (depth / np.maximum(depths, 1))[:, None]
    return np.log1p(scaled, out=scaled) / np.log(2)


def usual_depth(counts: pd.DataFrame) -> float:
    """The median sample's reads, to the nearest power of 2. It only sets the unit."""
    return float(2 ** np.round(np.log2(max(counts.sum(axis=1).median(), 1))))


def at_one_depth(counts: pd.DataFrame) -> pd.DataFrame:
    logs = log_counts(counts.to_numpy(), counts.sum(axis=1).to_numpy(), usual_depth(counts))
    return pd.DataFrame(logs, counts.index, counts.columns, copy=False)
