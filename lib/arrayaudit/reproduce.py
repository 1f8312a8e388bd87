"""Run the notebooks in order."""

import os
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from arrayaudit.datasets.load import prefetch
from arrayaudit.errors import DataUnavailableError
from arrayaudit.runner.execute import execute
from arrayaudit.runner.plan import Step
from arrayaudit.runner.progress_bar import ProgressBar

XLA_CACHE = "--tf_xla_persistent_cache_directory="


def reproduce(steps: Sequence[Step], out: Path, jobs: int | None, strict: bool) -> None:
    """Execute ``steps`` into ``out``. With ``strict``, a missing data set stops the run at once."""
    missing = _fetch_data(steps)
    lost = [f"Not run: {name}, as {why}." for name, why in missing.items()]
    skipped = [step for step in steps if step.datasets and set(step.datasets) <= set(missing)]
    runnable = [step for step in steps if step not in skipped]
    if missing and (strict or not any(step.datasets for step in runnable)):
        raise DataUnavailableError("\n".join(["Data sets are missing.", *lost]))

    out.mkdir(parents=True, exist_ok=True)
    with ProgressBar(runnable) as bar, tempfile.TemporaryDirectory() as compiled:
        environment = {
            "ARRAYAUDIT_OUT": str(out.resolve()),
            "ARRAYAUDIT_PROGRESS": str(bar.note),
            "ARRAYAUDIT_OFFLINE": "1",  # every download has been tried already
            # What one worker has compiled, the others and later notebooks load.
            "TF_XLA_FLAGS": f"{XLA_CACHE}'{compiled}' {os.environ.get('TF_XLA_FLAGS', '')}",
        } | ({"ARRAYAUDIT_JOBS": str(jobs)} if jobs else {})
        for number, step in enumerate(runnable, start=1):
            bar.notebook, started = f"{number}/{len(runnable)} {step.name}", time.monotonic()
            execute(step, out, environment, bar.start_cell)
            tqdm.write(f"{bar.notebook}: done in {time.monotonic() - started:.0f} s")

    print(f"Notebooks, tables and figures are in {out}")
    for step in skipped:
        print(
            f"Skipped: {step.name}, as it has none of its data sets ({', '.join(step.datasets)})."
        )
    for line in lost:
        print(line)


def _fetch_data(steps: Sequence[Step]) -> dict[str, str]:
    """Download what the steps need, and say why each data set that can't be had is missing."""
    missing = {}
    for name in dict.fromkeys(name for step in steps for name in step.datasets):
        try:
            prefetch(name)
        except DataUnavailableError as error:
            missing[name] = str(error)
    return missing
