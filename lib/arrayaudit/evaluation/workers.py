"""How many folds run at a time."""

import os
import subprocess

from joblib import cpu_count

# A CUDA context, and the training state of the largest model: BiGAN on 11_Tumors.
GPU_MEGABYTES_PER_WORKER = 2500
FREE_MEMORY = ["nvidia-smi", "--query-gpu=memory.free", "--format=csv,noheader,nounits"]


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
