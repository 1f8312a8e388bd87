"""Where the project's own files are, and how outputs reach the disk."""

import hashlib
import os
import uuid
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the notebooks and the data inside the package.
INSTALLED = (PACKAGE / "project").is_dir()
ROOT = PACKAGE / "project" if INSTALLED else PACKAGE.parents[1]
DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"
DOWNLOADS = user_cache_path("arrayaudit") if INSTALLED else DATA / "downloads"
REPORTS = Path("reports") if INSTALLED else ROOT / "reports"
DEFAULT_RUN, REFERENCE = REPORTS / "run", REPORTS / "reference"


def run_folder() -> Path:
    """The current run's folder, which the runner passes to its notebooks."""
    return Path(os.environ.get("ARRAYAUDIT_OUT") or DEFAULT_RUN)


def staging_folder() -> Path | None:
    """Where the runner collects a notebook's outputs. None if the notebook is run by hand."""
    given = os.environ.get("ARRAYAUDIT_STAGING")
    return Path(given) if given else None


def checksum(path: Path) -> str | None:
    """A file's SHA-256, or None if there is no such file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_atomically(path: Path, content: bytes) -> None:
    """Write so that a reader, or a rerun after a kill, sees the whole file or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def replace_folder(new: Path, old: Path) -> None:
    """Put ``new``, if it exists, in place of ``old``. It only renames, so a full disk is no risk.

    What was there is left beside ``new``, which must be in a scratch folder.
    """
    if old.exists():
        new.parent.mkdir(parents=True, exist_ok=True)
        old.rename(new.with_name(f".{uuid.uuid4().hex}.replaced"))
    if new.exists():
        old.parent.mkdir(parents=True, exist_ok=True)
        new.rename(old)
