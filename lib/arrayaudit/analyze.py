"""Run notebooks/your_data.ipynb on a user's files, and move its outputs into their folder."""

import json
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import nbformat

from arrayaudit import paths
from arrayaudit.analysis.folder import check_is_free
from arrayaudit.errors import ArrayAuditError
from arrayaudit.runner.kernel import CellError, Kernel
from arrayaudit.runner.privacy import shareable

NOTEBOOK, REPORT, RECORD = "your_data.ipynb", "report.html", "provenance.json"
MAY_BE_FILES = ["matrix", "labels", "groups", "test", "test_labels"]
OUTPUTS = ["tables/*.csv", "figures/*", "model.*", NOTEBOOK, REPORT]


def analyze(parameters: dict[str, Any]) -> None:
    """Nothing reaches the folder ``parameters["out"]`` unless the whole analysis succeeds."""
    out = Path(parameters["out"]).expanduser()
    check_is_free(out, parameters["overwrite"])
    if not parameters["matrix"]:
        raise ArrayAuditError("MATRIX must name a file.")
    files = [Path(parameters[name]).expanduser() for name in MAY_BE_FILES if parameters[name]]
    files = [path for path in files if path.is_file()]
    nearest = next(folder for folder in (out.resolve(), *out.resolve().parents) if folder.is_dir())
    started, clock = datetime.now(UTC), time.monotonic()
    with tempfile.TemporaryDirectory(dir=nearest, prefix=".arrayaudit-") as scratch:
        staged = Path(scratch)
        with Kernel({"ARRAYAUDIT_OUT": scratch, "ARRAYAUDIT_STAGING": scratch}) as kernel:
            try:
                executed = kernel.execute(paths.NOTEBOOKS / NOTEBOOK, parameters, echo=True)
            except CellError as error:
                is_ours = error.kind == ArrayAuditError.__name__
                raise ArrayAuditError(
                    error.cause if is_ours else f"The analysis failed in {error}"
                ) from error
        private = [path.absolute().parent for path in (out, *files)]
        (staged / NOTEBOOK).write_bytes(shareable(executed, private))
        _write_report(staged)
        when = {
            "started": started.isoformat(timespec="seconds"),
            "seconds": round(time.monotonic() - clock, 1),
        }
        _publish(staged, out, files, when)
    print(f"Open {out / REPORT}. The tables, the figures and the model are beside it.")


def _write_report(folder: Path) -> None:
    from arrayaudit.reporting.site.pages import notebook_html, render  # a refusal need not wait

    notebook = nbformat.read(folder / NOTEBOOK, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if "notebook-only" not in cell.metadata.tags]
    for cell in notebook.cells:
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.output_type != "stream"]
    body = notebook_html(notebook, root=None, with_code=False)
    (folder / REPORT).write_bytes(render("analysis.html", title="Your data", body=body))


def _publish(staged: Path, out: Path, inputs: list[Path], when: dict[str, Any]) -> None:
    from arrayaudit.runner.provenance import circumstances
    from arrayaudit.runner.run_folder import checksum

    made = [
        path.relative_to(staged).as_posix()
        for pattern in OUTPUTS
        for path in sorted(staged.glob(pattern))
    ]
    record = (
        when
        | circumstances()
        | {
            "seeds": "Each derives from the repeat and the fold. The final model's is 0.",
            "parameters": nbformat.read(
                staged / NOTEBOOK, as_version=4
            ).metadata.papermill.parameters,
            "data": {path.name: checksum(path) for path in inputs},
            "files": {file: checksum(staged / file) for file in made},
        }
    )
    (staged / RECORD).write_text(json.dumps(record, indent=1) + "\n")
    # An earlier analysis's tables would pass for this one's. Those that a user has edited stay.
    with suppress(OSError, ValueError, KeyError, TypeError):
        earlier = json.loads((out / RECORD).read_bytes())["files"]
        for path in [path for pattern in OUTPUTS for path in out.glob(pattern)]:
            if checksum(path) == earlier.get(path.relative_to(out).as_posix(), ""):
                path.unlink()
    for file in [*made, RECORD]:
        (out / file).parent.mkdir(parents=True, exist_ok=True)
        (staged / file).replace(out / file)
