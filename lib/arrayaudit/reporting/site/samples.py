"""A notebook's predictions as tables to read: a row per sample, and a column per method."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import pandas as pd


class Cell(NamedTuple):
    text: str
    has_errors: bool


class SampleTable(NamedTuple):
    columns: list[tuple[str, ...]]  # the call to ``evaluate``, method, protocol, design
    accuracy: list[str]
    rows: list[tuple[int, str, list[Cell]]]  # sample, true class


def sample_tables(predictions: Path) -> dict[str, SampleTable]:
    """By data set, for the true labels."""
    calls = pd.read_csv(predictions, dtype=str, keep_default_na=False).query("labels == 'true'")
    return {name: _table(own) for name, own in calls.groupby("dataset", sort=False)}


def _table(calls: pd.DataFrame) -> SampleTable:
    columns = calls.groupby(["call", "method", "protocol", "design"], sort=False)
    called: dict[tuple[int, str], dict[object, list[str]]] = defaultdict(lambda: defaultdict(list))
    accuracy = {}
    for column, own in columns:
        accuracy[column] = f"{100 * (own['truth'] == own['predicted']).mean():.1f}"
        for sample, truth, label in own[["sample", "truth", "predicted"]].to_numpy():
            called[int(sample), truth][column].append(label)
    rows = [
        (sample, truth, [_cell(truth, labels[column]) for column in accuracy])
        for (sample, truth), labels in sorted(called.items())
    ]
    return SampleTable(list(accuracy), list(accuracy.values()), rows)


def _cell(truth: str, labels: list[str]) -> Cell:
    wrong = Counter(label for label in labels if label != truth)
    score = f"{len(labels) - wrong.total()}/{len(labels)}" if labels else ""
    return Cell(
        f"{score} {', '.join(label for label, _ in wrong.most_common())}".strip(), bool(wrong)
    )
