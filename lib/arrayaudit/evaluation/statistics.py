"""Intervals and tests. Repeats score the same samples again, so none counts them as new ones."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import friedmanchisquare, studentized_range
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

from arrayaudit.evaluation.metrics import per_sample


def exact_interval(share: Any, trials: Any) -> tuple[Any, Any]:
    """Clopper and Pearson's 95% interval for a share, or for a Series of them."""
    return proportion_confint(share * trials, trials, method="beta")


def accuracy_with_interval(
    folds: pd.DataFrame, by: str, units: np.ndarray | None = None
) -> pd.DataFrame:
    """For each ``by``: accuracy (%) as ``value``, and its 95% interval as ``low`` and ``high``.

    The interval is Clopper and Pearson's for as many trials as there are distinct samples, so
    repeats steady the mean but never narrow it. A mean over data sets joins their intervals by
    Zou and Donner's rule: the distances to each end add as squares.

    With the ``units`` of a single data set, the samples of one unit count as one trial.
    """
    samples = per_sample(folds)
    if units is not None:
        samples["sample"] = units[samples["sample"]]
    sets = samples.groupby(list(dict.fromkeys([by, "dataset"])), sort=False)
    share, size = sets["correct"].mean(), sets["sample"].nunique()
    low, high = exact_interval(share, size)
    parts = pd.DataFrame({"value": share, "low": (share - low) ** 2, "high": (high - share) ** 2})
    groups = parts.groupby(by, sort=False)
    value, reach = groups["value"].mean(), np.sqrt(groups.sum()).div(groups.size(), axis=0)
    ends = {"low": value - reach["low"], "high": value + reach["high"]}
    return 100 * pd.DataFrame({"value": value} | ends)


def counts_with_intervals(runs: pd.DataFrame, rows: list[str]) -> pd.DataFrame:
    """The first repeat's count with its exact 95% interval, and accuracy over all repeats."""
    groups = runs.sort_values("repeat", kind="stable").groupby(rows, sort=False)
    first = groups[["correct", "total"]].first()
    low, high = exact_interval(first["correct"] / first["total"], first["total"])
    table = pd.DataFrame(
        {
            "first run": first["correct"].astype(str) + "/" + first["total"].astype(str),
            "95% interval": (100 * low).map("{:.1f} to ".format)
            + (100 * high).map("{:.1f}".format),
        }
    )
    return table.join(groups["accuracy"].agg(runs="size", mean="mean", lowest="min", highest="max"))


def mcnemar_against(folds: pd.DataFrame, reference: str, rows: list[str]) -> pd.DataFrame:
    """McNemar's exact test of each other method against ``reference``, on the first repeat.

    ``rows`` must include "method". Without "dataset", the data sets' samples are pooled.
    """
    samples = per_sample(folds[folds["repeat"] == 0])
    same_sample = ["dataset", "protocol", "design", "labels", "sample"]
    is_reference = samples["method"] == reference
    pairs = samples[~is_reference].merge(
        samples.loc[is_reference, [*same_sample, "correct"]], on=same_sample, suffixes=("", "_too")
    )
    lost, won = f"only {reference} right", "only this one right"
    pairs[lost] = pairs["correct_too"] & ~pairs["correct"]
    pairs[won] = pairs["correct"] & ~pairs["correct_too"]
    table = pairs.groupby(rows, sort=False)[[lost, won]].sum()
    return table.assign(p=[mcnemar([[0, b], [c, 0]]).pvalue for b, c in table.to_numpy()])


def friedman(scores: pd.DataFrame) -> tuple[pd.Series, float]:
    """Each method's mean rank (1 is best) over data sets x methods, and the test's p value."""
    scores = scores.round(9)  # so that equal scores tie
    ranks = scores.rank(axis=1, ascending=False).mean()
    return ranks, friedmanchisquare(*scores.to_numpy().T).pvalue


def critical_difference(methods: int, datasets: int, alpha: float = 0.05) -> float:
    """Nemenyi's: two mean ranks differ if they are further apart than this."""
    q = studentized_range.ppf(1 - alpha, methods, np.inf) / np.sqrt(2)
    return q * np.sqrt(methods * (methods + 1) / (6 * datasets))
