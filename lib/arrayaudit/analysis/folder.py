"""The folder that an analysis writes to."""

import os
from pathlib import Path

from arrayaudit import paths
from arrayaudit.errors import ArrayAuditError


def check_is_free(out: Path, overwrite: bool) -> None:
    if out.exists() and not out.is_dir():
        raise ArrayAuditError(f"{out} is a file, and --out must be a folder.")
    if not overwrite and any(out.glob("*")):
        raise ArrayAuditError(
            f"{out} is not empty. Choose another folder, or give --overwrite (in the notebook, "
            "overwrite = True) to replace files of the same names."
        )


def output_folder(out: str, overwrite: bool) -> Path:
    """Where the notebook writes: ``out``, or the command's scratch folder. Folds go there too."""
    folder = paths.staging_folder()
    if folder is None:
        check_is_free(folder := Path(out).expanduser(), overwrite)
        os.environ["ARRAYAUDIT_OUT"] = str(folder)
    return folder
