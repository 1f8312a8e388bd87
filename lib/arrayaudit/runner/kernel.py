"""Execute notebooks with Papermill, one after another in one kernel.

Each starts with no variables. They share only imports, workers and Keras's traces, which would
otherwise take a third of a quick run.
"""

import logging
import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError

from arrayaudit.errors import ArrayAuditError

XLA_CACHE = "--tf_xla_persistent_cache_directory="


class CellError(ArrayAuditError):
    """``notebook`` holds the traceback, unless the kernel was killed."""

    def __init__(self, cell: str, kind: str, cause: str, notebook: Any = None) -> None:
        super().__init__(f"{cell}: {kind}: {cause}" if kind else f"{cell}: {cause}")
        self.kind, self.cause, self.notebook = kind, cause, notebook


class Kernel(AsyncKernelManager):
    """This very Python, whatever kernel the user has installed under the same name."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        only_native = KernelSpecManager(kernel_dirs=[])
        super().__init__(kernel_spec_manager=only_native, transport_encryption="auto")
        self._scratch = tempfile.TemporaryDirectory()
        # What one worker has compiled, the others load.
        flags = f"{XLA_CACHE}'{self._scratch.name}' {os.environ.get('TF_XLA_FLAGS', '')}"
        # A kernel that shuts down ends its workers, and joblib would report what it tidies away.
        quiet = {"PYTHONWARNINGS": "ignore:resource_tracker"}
        self._environment = {**quiet, **os.environ, **environment, "TF_XLA_FLAGS": flags}
        self._clients: list[Any] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.has_kernel:
            run_sync(self.shutdown_kernel)()
        self._scratch.cleanup()

    def start_kernel(self, *_: Any, **options: Any) -> Any:
        return super().start_kernel(**options | {"env": self._environment})

    def client(self, **options: Any) -> Any:
        self._clients.append(super().client(**options))
        return self._clients[-1]

    def execute(
        self,
        path: Path,
        parameters: dict[str, Any],
        on_cell: Callable[[str], None] = lambda _: None,
        echo: bool = False,
    ) -> nbformat.NotebookNode:
        """``on_cell`` is told each code cell's source as it starts. ``echo`` relays its prints."""
        logging.getLogger("papermill").setLevel(logging.CRITICAL)  # we report failures ourselves
        sources: list[str] = []

        def starting(cell: nbformat.NotebookNode, cell_index: int) -> None:
            if not sources:
                self._clients[-1].execute("get_ipython().reset()", silent=True)
            sources.append(cell.source)
            on_cell(cell.source)

        def finished(cell: nbformat.NotebookNode, **_: Any) -> None:
            for output in cell.outputs if echo else []:
                if output.get("name") == "stdout":
                    print(output.text, end="", flush=True)

        def last_cell() -> str:
            return f"cell [{len(sources)}] ({sources[-1].strip().splitlines()[0]})"

        copy = Path(self._scratch.name, "notebook.ipynb")
        try:
            return papermill.execute_notebook(
                nbformat.read(path, as_version=4),
                copy,
                parameters,
                kernel_name="python3",
                km=self,
                progress_bar=False,
                request_save_on_cell_execute=False,
                on_cell_execute=starting,
                on_cell_executed=finished,
            )
        except DeadKernelError as error:
            cause = "its kernel was killed, perhaps for lack of memory."
            raise CellError(last_cell(), "", cause) from error
        except papermill.PapermillExecutionError as error:
            failed = nbformat.read(copy, as_version=4)
            raise CellError(last_cell(), error.ename, error.evalue, failed) from error
        finally:
            while self._clients:
                self._clients.pop().stop_channels()
