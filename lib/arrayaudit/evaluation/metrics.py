"""From fold records to tidy frames."""

from collections import Counter
from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from arrayaudit.datasets import Dataset

RUN = ["dataset", "method", "protocol", "design", "labels", "repeat"]


def per_sample(folds: pd.DataFrame) -> pd.DataFrame:
    """One row per prediction. ``sample`` is the row in the data set, from 0."""
    lists = ["test", "truth", "predicted"]
    samples = folds[[*RUN, "fold", "key", *lists]].explode(lists, ignore_index=True)
    samples = samples.rename(columns={"test": "sample"}).astype({"sample": int})
    return samples.assign(correct=samples["truth"] == samples["predicted"])


def by_run(folds: pd.DataFrame) -> pd.DataFrame:
    """One row per repeat: accuracy (%) pooled over its folds, and each fit's mean size and cost."""
    correct = per_sample(folds).groupby(RUN, sort=False)["correct"]
    runs = correct.agg(correct="sum", total="size")
    runs["accuracy"] = 100 * runs["correct"] / runs["total"]
    means = folds.columns.intersection(["n_genes", "cpu_seconds", "evaluations"])
    return runs.join(folds.groupby(RUN)[means].mean()).reset_index()


def mean_of(
    runs: pd.DataFrame, values: str | list[str], rows: str | list[str], columns: str | None = None
) -> pd.DataFrame | pd.Series:
    """The mean of ``values`` for each row (and column), in the order in which they were run."""
    if columns is None:
        return runs.groupby(rows, sort=False)[values].mean()
    return runs.pivot_table(values, rows, columns, sort=False)


def mean_and_deviation(runs: pd.DataFrame, values: list[str], rows: list[str]) -> pd.DataFrame:
    """The mean and standard deviation of ``values`` over repeats."""
    return runs.groupby(rows, sort=False)[values].agg(["mean", "std"]).rename(columns={"std": "sd"})


def largest_class(datasets: Mapping[str, Dataset]) -> pd.Series:
    """Each data set's accuracy (%) for always guessing its largest class."""
    shares = {name: data.y.value_counts(normalize=True).max() for name, data in datasets.items()}
    return 100 * pd.Series(shares)


def panel_overlap(panels: pd.Series) -> float:
    """The mean Jaccard index over pairs of gene panels: 1 if all are alike, 0 if none overlap."""
    pairs = list(combinations(map(set, panels), 2))
    return float(np.mean([len(a & b) / len(a | b) for a, b in pairs])) if pairs else np.nan


def gene_frequency(panels: pd.Series) -> pd.Series:
    """The share of panels that hold each gene, most frequent first."""
    counts = Counter(gene for panel in panels for gene in panel)
    return pd.Series(dict(counts.most_common()), dtype=float) / len(panels)
