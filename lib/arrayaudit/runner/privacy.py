"""An executed notebook as it may be shared: with no folder of this machine in it."""

import re
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat

from arrayaudit import paths


def shareable(notebook: nbformat.NotebookNode, folders: Iterable[Path]) -> bytes:
    """Paths in ``folders``, and in those that warnings and tracebacks name, become relative."""
    usual = [paths.ROOT, paths.PACKAGE.parent, Path.home(), Path.cwd(), tempfile.gettempdir()]
    private = {str(folder) for folder in [*folders, *usual, sys.prefix, sys.base_prefix]} - {"/"}
    longest_first = sorted(private, key=len, reverse=True)
    pattern = re.compile("|".join(f"{re.escape(folder)}/" for folder in longest_first))

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {k: v if k == "image/png" else cleaned(v) for k, v in value.items()}
        if isinstance(value, list):
            return [cleaned(item) for item in value]
        return pattern.sub("", value) if isinstance(value, str) else value

    for name in ("input_path", "output_path"):
        notebook.metadata.papermill.pop(name, None)
    return nbformat.writes(nbformat.from_dict(cleaned(notebook))).encode()
