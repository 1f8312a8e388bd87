"""Run the notebooks in order, and build the run's site."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tqdm import tqdm

from arrayaudit.datasets.load import prefetch
from arrayaudit.errors import ArrayAuditError, DataUnavailableError
from arrayaudit.evaluation.cluster import connect
from arrayaudit.paths import write_atomically
from arrayaudit.reporting.site.build import build_site
from arrayaudit.runner.kernel import CellError, Kernel
from arrayaudit.runner.plan import SCORECARD, Step, notebooks
from arrayaudit.runner.privacy import shareable
from arrayaudit.runner.progress_bar import ProgressBar
from arrayaudit.runner.provenance import circumstances
from arrayaudit.runner.run_folder import RunFolder

# A notebook is run again only if one of these has changed, or one of its outputs.
INPUTS = ["source", "parameters", "data", "findings", "code", "packages"]
# By data set, and then by file.
Checksums = dict[str, dict[str, str | None]]


def reproduce(
    steps: Sequence[Step], out: Path, jobs: int | None, scheduler: str | None, strict: bool
) -> None:
    """Execute ``steps`` into ``out``. With ``strict``, a missing data set stops the run at once."""
    files, missing = _fetch_data(steps)
    lost = [f"Not run: {name}, as {why}." for name, why in missing.items()]
    skipped = [step for step in steps if step.datasets and set(step.datasets) <= set(missing)]
    runnable = [step for step in steps if step not in skipped]
    if missing and (strict or not any(step.datasets for step in runnable)):
        raise DataUnavailableError("\n".join(["Data sets are missing.", *lost]))
    if scheduler:
        connect(scheduler).close()

    run = RunFolder(out.resolve())
    options = {"ARRAYAUDIT_JOBS": jobs, "ARRAYAUDIT_SCHEDULER": scheduler}
    with run.locked():
        for name in set(run.notebooks) - set(notebooks()):
            run.forget(name)
        _execute(runnable, run, files, {name: str(v) for name, v in options.items() if v})
        run.clear_staging()
        build_site(run.path, {name: run.notebooks[name] for name in _in_order(run)}, run.staging)
        run.publish_site()

    print(
        f"Open {out / 'index.html'} for the scorecard, the notebooks, the tables and the figures."
    )
    for step in skipped:
        print(
            f"Skipped: {step.name}, as it has none of its data sets ({', '.join(step.datasets)})."
        )
    for line in lost:
        print(line)


def _fetch_data(steps: Sequence[Step]) -> tuple[Checksums, dict[str, str]]:
    """Download what the steps need. Gives each set's checksums, or else why it can't be had."""
    files, missing = {}, {}
    for name in dict.fromkeys(name for step in steps for name in step.datasets):
        try:
            files[name] = prefetch(name)
        except DataUnavailableError as error:
            missing[name] = str(error)
    return files, missing


def _in_order(run: RunFolder) -> list[str]:
    return [name for name in notebooks() if name in run.notebooks]


def _execute(
    steps: Sequence[Step], run: RunFolder, files: Checksums, options: dict[str, str]
) -> None:
    environment = options | {
        "ARRAYAUDIT_OUT": str(run.path),
        "ARRAYAUDIT_STAGING": str(run.staging),
        "ARRAYAUDIT_OFFLINE": "1",  # every download has been tried already
    }
    common = circumstances()
    with (
        ProgressBar(steps) as bar,
        Kernel(environment | {"ARRAYAUDIT_PROGRESS": str(bar.note)}) as kernel,
    ):
        for number, step in enumerate(steps, start=1):
            bar.notebook = f"{number}/{len(steps)} {step.name}"
            made = _inputs(step, run, files) | common
            before = run.notebooks.get(step.name, {})
            if all(before.get(key) == made.get(key) for key in INPUTS) and run.is_whole(step.name):
                bar.skip(step)
                tqdm.write(f"{bar.notebook}: unchanged")
                continue
            made["started"] = datetime.now(UTC).isoformat(timespec="seconds")
            started = time.monotonic()
            executed = _execute_one(step, run, kernel, bar)
            made["seconds"] = round(time.monotonic() - started, 1)
            run.publish_notebook(step.name, executed, made)
            tqdm.write(f"{bar.notebook}: done in {made['seconds']:.0f} s")


def _inputs(step: Step, run: RunFolder, files: Checksums) -> dict[str, Any]:
    inputs = {
        "profile": step.profile,
        "parameters": step.parameters,
        "source": step.checksum,
        "data": {name: files[name] for name in step.datasets if name in files},
    }
    if step.name != SCORECARD:
        return inputs
    outputs = {file: sha for made in run.notebooks.values() for file, sha in made["files"].items()}
    return inputs | {"findings": {f: sha for f, sha in outputs.items() if "findings.csv" in f}}


def _execute_one(step: Step, run: RunFolder, kernel: Kernel, bar: ProgressBar) -> bytes:
    failed_copy = run.path / "failed" / f"{step.name}.ipynb"
    failed_copy.unlink(missing_ok=True)
    run.clear_staging()
    try:
        return shareable(kernel.execute(step.path, step.parameters, bar.start_cell), [run.path])
    except CellError as error:
        message = f"Notebook {step.name} failed in {error}"
        if error.kind in ("OSError", "PermissionError"):  # there may be no room for the copy
            message += "\nEarlier outputs and finished folds are kept."
        elif error.notebook:
            write_atomically(failed_copy, shareable(error.notebook, [run.path]))
            message += f"\nThe traceback is in {failed_copy}"
        raise ArrayAuditError(message) from error
