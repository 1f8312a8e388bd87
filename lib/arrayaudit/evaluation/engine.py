"""Run methods on data sets under protocols, in parallel. Stored folds are not run again."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from arrayaudit import paths
from arrayaudit.datasets import Dataset
from arrayaudit.errors import ArrayAuditError
from arrayaudit.evaluation import ledger
from arrayaudit.evaluation.cluster import run_on_cluster
from arrayaudit.evaluation.identity import identify
from arrayaudit.evaluation.progress import track
from arrayaudit.evaluation.protocols import Protocol
from arrayaudit.evaluation.store import FoldStore, Record, key_of
from arrayaudit.evaluation.task import FoldError, Task
from arrayaudit.evaluation.workers import run_here


@dataclass(frozen=True)
class _Fold:
    names: Record
    inputs: Record
    task: Task
    X: np.ndarray
    genes: pd.Index


def evaluate(
    datasets: Mapping[str, Dataset], methods: Mapping[str, BaseEstimator], *protocols: Protocol
) -> pd.DataFrame:
    """One row per fit: every method on every fold of every data set, under each protocol.

    Rows are named by ``dataset``, ``method``, ``protocol``, ``design``, ``labels``, ``repeat`` and
    ``fold``; the other columns come from the stored record. Seeds are set here.
    """
    store = FoldStore(paths.run_folder() / "folds")
    folds = list(_plan(datasets, methods, protocols))
    by_key = {fold.task.key: fold for fold in folds}
    records = {key: record for key in by_key if (record := store.get(key))}
    for key, outcome in _run({key: fold for key, fold in by_key.items() if key not in records}):
        records[key] = store.put(key, _record(by_key[key], outcome))
    rows = [ledger.fit_row(fold.names, records[fold.task.key]) for fold in folds]
    if staging := paths.staging_folder():
        ledger.add_call(staging / ledger.LEDGER, rows)
    return pd.DataFrame(rows)


def _plan(
    datasets: Mapping[str, Dataset],
    methods: Mapping[str, BaseEstimator],
    protocols: tuple[Protocol, ...],
) -> Iterator[_Fold]:
    identities = {method: identify(estimator) for method, estimator in methods.items()}
    for name, dataset in datasets.items():
        X = np.ascontiguousarray(dataset.X, dtype=float)
        for protocol in protocols:
            for split in protocol.splits(dataset):
                inputs = {
                    "dataset": dataset.name,
                    "data_sha256": dataset.fingerprint,
                    "seed": split.seed,
                    "train": split.train.tolist(),
                    "train_labels": split.labels[split.train].tolist(),
                    "test": split.test.tolist(),
                    "truth": split.labels[split.test].tolist(),
                }
                rows = split.labels, split.train, split.test if protocol.test_sets else None
                for method, estimator in methods.items():
                    names = {
                        "dataset": name,
                        "method": method,
                        "protocol": protocol.name,
                        "design": protocol.design,
                        "labels": "shuffled" if protocol.shuffles_labels else "true",
                        "repeat": split.repeat,
                        "fold": split.fold,
                    }
                    full = inputs | identities[method]
                    task = Task(key_of(full), estimator, *rows, split.seed, full["code"])
                    yield _Fold(names, full, task, X, dataset.X.columns)


def _run(pending: Mapping[str, _Fold]) -> Iterator[tuple[str, Record]]:
    if not pending:
        return
    # A data set at a time, as its folds share Keras's traces. Within it they are mixed up, so
    # that the pace so far says how long the rest will take.
    order = sorted(pending, key=lambda key: (pending[key].inputs["data_sha256"], key))
    work = [(pending[key].task, pending[key].X) for key in order]
    address = os.environ.get("ARRAYAUDIT_SCHEDULER")
    try:
        yield from track(run_on_cluster(work, address) if address else run_here(work), len(work))
    except FoldError as error:
        key, cause = error.args
        raise ArrayAuditError(f"{ledger.place_of(pending[key].names)} failed: {cause}") from error


def _record(fold: _Fold, outcome: Record) -> Record:
    columns = outcome.pop("columns")
    genes = None if columns is None else fold.genes[columns].astype(str).tolist()
    return fold.inputs | outcome | {"genes": genes, "n_genes": len(genes or fold.genes)}
