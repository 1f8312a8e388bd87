"""Execute one notebook with Papermill, and move its outputs into the run's folder on success."""

import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from arrayaudit.errors import ArrayAuditError
from arrayaudit.paths import write_atomically
from arrayaudit.runner.plan import Step


def execute(
    step: Step, out: Path, environment: dict[str, str], on_cell: Callable[[str], None]
) -> None:
    """``on_cell`` is told the source of each code cell as it starts."""
    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # we report failures ourselves
    sources: list[str] = []

    def starting(cell: nbformat.NotebookNode, cell_index: int) -> None:
        sources.append(cell.source)
        on_cell(cell.source)

    def failure(cause: str) -> ArrayAuditError:
        cell = f"cell [{len(sources)}] ({sources[-1].strip().splitlines()[0]})"
        return ArrayAuditError(f"Notebook {step.name} failed in {cell}: {cause}")

    failed_copy = out / "failed" / f"{step.name}.ipynb"
    failed_copy.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".running-") as scratch:
        staged = Path(scratch)
        try:
            executed = papermill.execute_notebook(
                step.path,
                staged / "notebook.ipynb",
                step.parameters,
                kernel_name="python3",
                kernel_manager_class=_kernel(environment | {"ARRAYAUDIT_EXHIBITS": scratch}),
                progress_bar=False,
                request_save_on_cell_execute=False,
                on_cell_execute=starting,
            )
        except DeadKernelError as error:
            raise failure("its kernel was killed, perhaps for lack of memory.") from error
        except papermill.PapermillExecutionError as error:
            _save(nbformat.read(staged / "notebook.ipynb", as_version=4), failed_copy)
            cause = f"{error.ename}: {error.evalue}\nThe traceback is in {failed_copy}"
            raise failure(cause) from error
        for kind in ("tables", "figures"):
            shutil.rmtree(out / kind / step.name, ignore_errors=True)
            if (staged / kind / step.name).exists():
                os.renames(staged / kind / step.name, out / kind / step.name)
        _save(executed, out / "notebooks" / f"{step.name}.ipynb")


def _kernel(environment: dict[str, str]) -> type[AsyncKernelManager]:
    class OwnInterpreter(AsyncKernelManager):
        """Starts this very Python, whatever kernel the user has installed under the same name."""

        def __init__(self, **options: Any) -> None:
            only_native = KernelSpecManager(kernel_dirs=[])
            super().__init__(
                kernel_spec_manager=only_native, transport_encryption="auto", **options
            )

        def start_kernel(self, *_: Any, **options: Any) -> Any:
            return super().start_kernel(**options | {"env": os.environ | environment})

    return OwnInterpreter


def _save(notebook: nbformat.NotebookNode, path: Path) -> None:
    for private in ("input_path", "output_path"):
        notebook.metadata.papermill.pop(private, None)
    write_atomically(path, nbformat.writes(notebook).encode())
