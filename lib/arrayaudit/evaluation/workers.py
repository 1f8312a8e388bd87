"""Run folds on this machine, a worker process to a core."""

import os
import subprocess
import threading
import time
import warnings
from collections.abc import Iterator

from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky import process_executor

from arrayaudit.evaluation.store import Record
from arrayaudit.evaluation.task import Work

# A CUDA context, and the training state of the largest model: BiGAN on 11_Tumors.
GPU_MEGABYTES_PER_WORKER = 2500
FREE_MEMORY = ["nvidia-smi", "--query-gpu=memory.free", "--format=csv,noheader,nounits"]
# joblib replaces a worker that has grown by 300 MB, and Keras's traces would be lost each time.
# At this size that is welcome, and needs no warning: it frees the traces of finished data sets.
WORKER_GROWTH = 2_000_000_000
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")


def run_here(work: Work) -> Iterator[tuple[str, Record]]:
    parallel = Parallel(
        worker_count(any(task.uses_keras for task, _ in work)),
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


def worker_count(uses_keras: bool) -> int:
    """As asked for; or one per core, but no more Keras workers than a GPU has room for."""
    if asked := os.environ.get("ARRAYAUDIT_JOBS"):
        return int(asked)
    if not uses_keras:
        return cpu_count()
    try:
        free = min(map(int, subprocess.check_output(FREE_MEMORY).split()))
    except (OSError, ValueError, subprocess.CalledProcessError):  # no working card
        return cpu_count()
    return min(cpu_count(), max(free // GPU_MEGABYTES_PER_WORKER, 1))
