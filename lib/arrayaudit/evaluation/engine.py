"""Run methods on data sets under protocols, in parallel. Stored folds are not run again."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from joblib.externals.loky import process_executor
from sklearn.base import BaseEstimator

from arrayaudit import paths
from arrayaudit.datasets import Dataset
from arrayaudit.errors import ArrayAuditError
from arrayaudit.evaluation.fold import fit_fold
from arrayaudit.evaluation.identity import identify
from arrayaudit.evaluation.progress import track
from arrayaudit.evaluation.protocols import Protocol
from arrayaudit.evaluation.store import FoldStore, Record, key_of
from arrayaudit.evaluation.workers import worker_count

# joblib replaces a worker that has grown by 300 MB, and Keras's traces would be lost each time.
# At this size that is welcome, and needs no warning: it frees the traces of finished data sets.
WORKER_GROWTH = 2_000_000_000
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")


@dataclass(frozen=True)
class _Fold:
    names: dict[str, Any]
    key: str
    inputs: Record
    genes: pd.Index
    arguments: tuple[Any, ...]


def evaluate(
    datasets: Mapping[str, Dataset], methods: Mapping[str, BaseEstimator], *protocols: Protocol
) -> pd.DataFrame:
    """One row per fit: every method on every fold of every data set, under each protocol.

    Rows are named by ``dataset``, ``method``, ``protocol``, ``design``, ``labels``, ``repeat`` and
    ``fold``; the other columns come from the stored record. Seeds are set here.
    """
    store = FoldStore(paths.run_folder() / "folds")
    folds = list(_plan(datasets, methods, protocols))
    records = {fold.key: record for fold in folds if (record := store.get(fold.key))}
    pending = {fold.key: fold for fold in folds if fold.key not in records}
    if pending:
        # A data set at a time, as its folds share Keras's traces. Within it they are mixed up, so
        # that the pace so far says how long the rest will take.
        order = sorted(pending, key=lambda key: (pending[key].inputs["data_sha256"], key))
        tasks = (delayed(_attempt)(key, pending[key].arguments) for key in order)
        jobs = worker_count(any("keras" in fold.inputs["code"] for fold in pending.values()))
        parallel = Parallel(jobs, return_as="generator_unordered", batch_size=1)
        try:
            for key, outcome in track(parallel(tasks), len(pending)):
                records[key] = store.put(key, _record(pending[key], outcome))
        except _FoldError as error:
            where = "{method} on {dataset} ({protocol}, repeat {repeat}, fold {fold})"
            key, cause = error.args
            raise ArrayAuditError(
                f"{where.format(**pending[key].names)} failed: {cause}"
            ) from error
    return pd.DataFrame([fold.names | _row(records[fold.key]) for fold in folds])


def _plan(
    datasets: Mapping[str, Dataset],
    methods: Mapping[str, BaseEstimator],
    protocols: tuple[Protocol, ...],
) -> Iterator[_Fold]:
    identities = {method: identify(estimator) for method, estimator in methods.items()}
    for name, dataset in datasets.items():
        X, checksum = np.ascontiguousarray(dataset.X, dtype=float), dataset.fingerprint()
        for protocol in protocols:
            for split in protocol.splits(dataset):
                inputs = {
                    "dataset": dataset.name,
                    "data_sha256": checksum,
                    "seed": split.seed,
                    "train": split.train.tolist(),
                    "train_labels": split.labels[split.train].tolist(),
                    "test": split.test.tolist(),
                    "truth": split.labels[split.test].tolist(),
                }
                held_out = split.test if protocol.test_sets else None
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
                    arguments = (
                        estimator,
                        X,
                        split.labels,
                        split.train,
                        held_out,
                        split.seed,
                        "keras" in full["code"],
                    )
                    yield _Fold(names, key_of(full), full, dataset.X.columns, arguments)


class _FoldError(Exception):
    """Carries a failed fold's key and cause back from a worker."""


def _attempt(key: str, arguments: tuple[Any, ...]) -> tuple[str, Record]:
    process_executor._MAX_MEMORY_LEAK_SIZE = WORKER_GROWTH  # it has no public setting
    try:
        return key, fit_fold(*arguments)
    except Exception as error:
        raise _FoldError(key, f"{type(error).__name__}: {error}") from error


def _record(fold: _Fold, outcome: Record) -> Record:
    columns = outcome.pop("columns")
    genes = None if columns is None else fold.genes[columns].astype(str).tolist()
    return fold.inputs | outcome | {"genes": genes, "n_genes": len(genes or fold.genes)}


def _row(record: Record) -> Record:
    kept = [
        "key",
        "seed",
        "test",
        "truth",
        "predicted",
        "classes",
        "scores",
        "genes",
        "n_genes",
        "seconds",
        "cpu_seconds",
    ]
    return {name: record[name] for name in kept} | record["details"]
