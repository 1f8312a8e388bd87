"""Recompute a notebook's tables from stored folds, with no expression values and no training.

It runs this installation's copy of the notebook. The copy in the run's folder is never executed.
"""

import json
import os
import shutil
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any
from unittest.mock import patch

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.base import BaseEstimator

from arrayaudit.datasets import Datasets
from arrayaudit.evaluation.ledger import fit_row
from arrayaudit.evaluation.store import Record
from arrayaudit.runner.plan import code_cells
from arrayaudit.runner.run_folder import RunFolder

# Tags of the cells that can't run from stored folds. Their outputs are checked by checksum alone.
LEFT_OUT = {"trains", "needs-values"}


def replay(
    run: RunFolder, notebook: str, records: Mapping[str, Record], target: Path
) -> dict[str, BaseEstimator]:
    """Write its tables and findings in ``target``. Gives the estimator behind each fold's key."""
    evidence, estimators = run.path / "evidence" / notebook, {}
    calls = (list(fits) for _, fits in groupby(run.ledger(notebook), lambda fit: fit["call"]))

    def stored_folds(_: object, methods: Mapping[str, BaseEstimator], *__: object) -> pd.DataFrame:
        fits = next(calls)
        estimators.update({fit["key"]: methods[fit["method"]] for fit in fits})
        return pd.DataFrame([fit_row(fit, records[fit["key"]]) for fit in fits])

    def outlines(_: object) -> Datasets:
        return Datasets.from_outline(json.loads((evidence / "datasets.json").read_bytes()))

    for kept in evidence.glob("kept.json"):
        (target / "evidence" / notebook).mkdir(parents=True)
        shutil.copy(kept, target / "evidence" / notebook)
    variables: dict[str, Any] = {"__name__": "__main__"}
    with (
        _quietly(run.path, target),
        patch("arrayaudit.evaluation.evaluate", stored_folds),
        patch("arrayaudit.datasets.load_datasets", outlines),
    ):
        for source, tags in code_cells(notebook):
            if not tags & LEFT_OUT:
                exec(source, variables)
            if "parameters" in tags:
                given = run.notebooks[notebook]["parameters"]
                variables |= {name: given[name] for name in given if name in variables}
    return estimators


@contextmanager
def _quietly(run: Path, target: Path) -> Iterator[None]:
    plt.switch_backend("agg")
    with (
        warnings.catch_warnings(action="ignore"),
        patch.dict(os.environ, ARRAYAUDIT_OUT=str(run), ARRAYAUDIT_STAGING=str(target)),
        patch("arrayaudit.reporting.report.display"),
        patch("arrayaudit.reporting.report.Report.figure", lambda *_: plt.close("all")),
    ):
        yield
