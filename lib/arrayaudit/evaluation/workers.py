"""Run folds on this machine, a worker process to a core."""

import os
import subprocess
import threading
import time
import warnings
from collections.abc import Iterator

import psutil
from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky import process_executor

from arrayaudit.evaluation.store import Record
from arrayaudit.evaluation.task import Work

COPIES_IN_A_FIT = 5  # of the matrix, at most
# A CUDA context, and the training state of the largest model: BiGAN on 11_Tumors.
GPU_MEGABYTES_PER_WORKER = 2500
FREE_MEMORY = ["nvidia-smi", "--query-gpu=memory.free", "--format=csv,noheader,nounits"]
# joblib replaces a worker that has grown by 300 MB, and Keras's traces would be lost each time.
# At this size that is welcome, and needs no warning: it frees the traces of finished data sets.
WORKER_GROWTH = 2_000_000_000
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")


def run_here(work: Work) -> Iterator[tuple[str, Record]]:
    needed = COPIES_IN_A_FIT * max(X.nbytes for _, X in work)
    parallel = Parallel(
        worker_count(any(task.uses_keras for task, _ in work), needed),
        return_as="generator_unordered",
        batch_size=1,
        initializer=_prepare_worker,
        initargs=(os.getpid(),),
    )
    return parallel(delayed(task.run)(X) for task, X in work)


def _prepare_worker(parent: int) -> None:
    process_executor._MAX_MEMORY_LEAK_SIZE = WORKER_GROWTH  # it has no public setting

    def follow_parent() -> None:  # or a killed run would leave its workers waiting
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def worker_count(uses_keras: bool, bytes_each: int = 1) -> int:
    """As asked for; or one per core, but no more than memory, or a GPU, has room for."""
    if asked := os.environ.get("ARRAYAUDIT_JOBS"):
        return int(asked)
    most = min(cpu_count(), max(psutil.virtual_memory().available // bytes_each, 1))
    if not uses_keras:
        return most
    try:
        free = min(map(int, subprocess.check_output(FREE_MEMORY).split()))
    except (OSError, ValueError, subprocess.CalledProcessError):  # no working card
        return most
    return min(most, max(free // GPU_MEGABYTES_PER_WORKER, 1))
