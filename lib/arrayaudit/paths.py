"""Where the project's own files are, and how outputs reach the disk."""

import os
import uuid
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"
DEFAULT_RUN = ROOT / "reports" / "run"


def run_folder() -> Path:
    """The current run's folder, which the runner passes to its notebooks."""
    return Path(os.environ.get("ARRAYAUDIT_OUT") or DEFAULT_RUN)


def write_atomically(path: Path, content: bytes) -> None:
    """Write so that a reader, or a rerun after a kill, sees the whole file or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
