"""What made a result: the code, the packages and the machine."""

import json
import platform
import re
import subprocess
from functools import cache
from importlib import metadata
from typing import Any

import psutil
from cpuinfo import get_cpu_info

from arrayaudit import paths
from arrayaudit.evaluation.identity import keras_backend, library_checksum
from arrayaudit.evaluation.store import key_of

SEEDS = "Each derives from the data set's name, the repeat and the fold. fits.csv lists them."


def circumstances() -> dict[str, Any]:
    return _commit() | {
        "code": code_checksum(),
        "seeds": SEEDS,
        "packages": packages(),
        "hardware": _hardware(),
    }


def code_checksum() -> str:
    """Of all that a table depends on, but for its notebook and its folds."""
    files = {path.name: path.read_text(encoding="utf-8") for path in paths.DATA.glob("*.toml")}
    return key_of(files | {"lib": library_checksum()})[:16]


@cache
def packages() -> dict[str, str]:
    needed = [line for line in metadata.requires("arrayaudit") or [] if "extra ==" not in line]
    names = {"arrayaudit", keras_backend(), *(re.split(r"[^\w-]", line)[0] for line in needed)}
    versions = {name: metadata.version(name) for name in sorted(names)}
    return {"python": platform.python_version(), "Keras back end": keras_backend()} | versions


def _commit() -> dict[str, Any]:
    """Unknown (null) for a wheel or an unpacked archive."""
    if not (paths.ROOT / ".git").exists():
        origin = json.loads(
            metadata.distribution("arrayaudit").read_text("direct_url.json") or "{}"
        )
        commit = origin.get("vcs_info", {}).get("commit_id")
        return {"commit": commit, "dirty": False if commit else None}
    changes = _output("git", "status", "--porcelain", "--", ".", ":!reports")
    dirty = None if changes is None else bool(changes)
    return {"commit": _output("git", "rev-parse", "HEAD"), "dirty": dirty}


@cache
def _hardware() -> dict[str, Any]:
    cards = _output("nvidia-smi", "--query-gpu=name", "--format=csv,noheader") or ""
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "processor": get_cpu_info().get("brand_raw"),
        "cores": psutil.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 1e9),
        "gpus": cards.splitlines(),
    }


def _output(*command: str) -> str | None:
    try:
        done = subprocess.run(command, cwd=paths.ROOT, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.strip()
