"""Run folds on a Dask cluster. Data and results go by network, so workers need no shared disk."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from arrayaudit.errors import ArrayAuditError
from arrayaudit.evaluation.identity import outdated
from arrayaudit.evaluation.store import Record
from arrayaudit.evaluation.task import FoldError, Task, Work

CONNECT_SECONDS = 10


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise ArrayAuditError("--scheduler needs Dask: install arrayaudit[cluster].") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ArrayAuditError(f"No Dask scheduler answers at {address}: {error}") from error


def run_on_cluster(work: Work, address: str) -> Iterator[tuple[str, Record]]:
    with connect(address) as client:
        from distributed import as_completed

        # Scattered data, which joblib's back end uses, are lost with their worker. A task's result
        # is made again from the scheduler's copy.
        distinct = {id(X): X for _, X in work}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            sent = {name: client.submit(np.asarray, X, pure=False) for name, X in distinct.items()}
        futures = client.map(
            _run, [task for task, _ in work], [sent[id(X)] for _, X in work], pure=False
        )
        for future in as_completed(futures, loop=client.loop):
            yield future.result()


def _run(task: Task, X: np.ndarray) -> tuple[str, Record]:
    if differing := outdated(task.code):
        raise FoldError(task.key, f"the worker has other versions of {', '.join(differing)}")
    return task.run(X)
