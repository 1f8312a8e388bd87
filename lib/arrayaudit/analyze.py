"""Run notebooks/your_data.ipynb on a user's files, and move its outputs into their folder."""

import json
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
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
    with (
        tempfile.TemporaryDirectory(dir=nearest, prefix=".arrayaudit-") as scratch,
        ThreadPoolExecutor() as meanwhile,
    ):
        staged, record = Path(scratch), meanwhile.submit(_provenance, files)
        private = [path.absolute().parent for path in (out, *files)]
        (staged / NOTEBOOK).write_bytes(shareable(_execute(parameters, scratch), private))
        notebook = nbformat.read(staged / NOTEBOOK, as_version=4)
        about = record.result() | {
            "parameters": notebook.metadata.papermill.parameters,
            "started": started.isoformat(timespec="seconds"),
            "seconds": round(time.monotonic() - clock, 1),
        }
        (staged / REPORT).write_bytes(_report(notebook))
        _publish(staged, out, about)
    print(f"Open {out / REPORT}. The tables, the figures and the model are beside it.")


def _execute(parameters: dict[str, Any], scratch: str) -> nbformat.NotebookNode:
    with Kernel({"ARRAYAUDIT_OUT": scratch, "ARRAYAUDIT_STAGING": scratch}) as kernel:
        try:
            return kernel.execute(paths.NOTEBOOKS / NOTEBOOK, parameters, echo=True)
        except CellError as error:
            is_ours = error.kind == ArrayAuditError.__name__
            message = error.cause if is_ours else f"The analysis failed in {error}"
            raise ArrayAuditError(message) from error


def _provenance(inputs: list[Path]) -> dict[str, Any]:
    """This takes seconds, most of them to import, so it runs while the kernel starts."""
    from arrayaudit.runner.provenance import circumstances

    return circumstances() | {
        "seeds": "Each derives from the repeat and the fold. The final model's is 0.",
        "data": {path.name: paths.checksum(path) for path in inputs},
    }


def _report(notebook: nbformat.NotebookNode) -> bytes:
    from arrayaudit.reporting.site.pages import notebook_html, render  # a refusal need not wait

    notebook.cells = [cell for cell in notebook.cells if "notebook-only" not in cell.metadata.tags]
    for cell in notebook.cells:
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.output_type != "stream"]
    body = notebook_html(notebook, root=None, with_code=False)
    return render("analysis.html", title="Your data", body=body)


def _outputs(folder: Path) -> dict[str, str | None]:
    """The files that an analysis would have written there, with their checksums."""
    found = [path for pattern in OUTPUTS for path in sorted(folder.glob(pattern))]
    return {path.relative_to(folder).as_posix(): paths.checksum(path) for path in found}


def _publish(staged: Path, out: Path, about: dict[str, Any]) -> None:
    made = _outputs(staged)
    (staged / RECORD).write_text(json.dumps(about | {"files": made}, indent=1) + "\n")
    # An earlier analysis's tables would pass for this one's. Those that a user has edited stay.
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        earlier = json.loads((out / RECORD).read_bytes())["files"]
        for file, _ in _outputs(out).items() & earlier.items():
            (out / file).unlink()
    for file in [*made, RECORD]:
        (out / file).parent.mkdir(parents=True, exist_ok=True)
        (staged / file).replace(out / file)
