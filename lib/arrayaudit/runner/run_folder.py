"""A run's folder, and its provenance.json: what made each file, and each file's checksum."""

import gzip
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from arrayaudit import paths
from arrayaudit.errors import ArrayAuditError
from arrayaudit.evaluation.ledger import LEDGER, PREDICTIONS, predictions_csv, read_ledger
from arrayaudit.evaluation.store import FoldStore, Record

FORMAT_VERSION = 1
PROVENANCE, LOCK = "provenance.json", ".arrayaudit.lock"
KINDS = ["tables", "figures", "evidence"]


def checksums(folder: Path) -> dict[str, str | None]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): paths.checksum(path) for path in files}


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.folds, self.staging = path, FoldStore(path / "folds"), path / ".staging"
        self.provenance = self._read_provenance()

    @property
    def notebooks(self) -> dict[str, dict[str, Any]]:
        """The provenance of each that has been run."""
        return self.provenance["notebooks"]

    def ledger(self, notebook: str) -> list[Record]:
        return read_ledger(self.path / "evidence" / notebook / LEDGER)

    def changed(self, files: dict[str, str]) -> list[str]:
        return [
            file for file, stored in files.items() if paths.checksum(self.path / file) != stored
        ]

    def is_whole(self, notebook: str) -> bool:
        """Are its outputs, and the folds behind them, as they were made?"""
        return not self.changed(self.notebooks[notebook]["files"]) and all(
            (self.folds.get(fit["key"]) or {}).get("checksum") == fit["checksum"]
            for fit in self.ledger(notebook)
        )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder for one run. Another run waits."""
        if self.path.resolve() == paths.REFERENCE.resolve():
            raise ArrayAuditError(
                "Only `make reference` replaces the reference; choose another --out."
            )
        held = {path.name for path in self.path.glob("*")}
        if held and not held & {LOCK, "folds", "lab"}:
            raise ArrayAuditError(
                f"{self.path} holds files that are not a run's; choose another --out."
            )
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / LOCK)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            print(f"Waiting for another run in {self.path} to end.", flush=True)
            lock.acquire()
        try:
            self.provenance = self._read_provenance()
            yield
        finally:
            shutil.rmtree(self.staging, ignore_errors=True)
            lock.release()

    def clear_staging(self) -> None:
        shutil.rmtree(self.staging, ignore_errors=True)
        self.staging.mkdir()

    def publish_notebook(self, name: str, executed: bytes, made: dict[str, Any]) -> None:
        """Move a notebook's staged outputs into place."""
        if fits := read_ledger(self.staging / LEDGER):
            evidence = self.staging / "evidence" / name
            records = {fit["key"]: self.folds.read(fit["key"]) or {} for fit in fits}
            table = gzip.compress(predictions_csv(fits, records).encode(), mtime=0)
            paths.write_atomically(evidence / PREDICTIONS, table)
            (self.staging / LEDGER).rename(evidence / LEDGER)
        paths.write_atomically(self.staging / "notebooks" / f"{name}.ipynb", executed)
        self.notebooks[name] = made | {"files": checksums(self.staging)}
        self.provenance["finished"] = False
        self._publish([f"{kind}/{name}" for kind in KINDS], f"notebooks/{name}.ipynb")

    def publish_site(self) -> None:
        self.provenance |= {"site": checksums(self.staging), "finished": True}
        self._publish(["site"], "index.html")

    def forget(self, name: str) -> None:
        """Remove the outputs of a notebook that no longer exists."""
        for file in self.notebooks.pop(name)["files"]:
            if (self.path / file).resolve().is_relative_to(self.path.resolve()):
                (self.path / file).unlink(missing_ok=True)

    def _publish(self, folders: list[str], file: str) -> None:
        # All is written first and then renamed, so a full disk leaves the earlier outputs whole.
        text = json.dumps(self.provenance, indent=1, ensure_ascii=False)
        paths.write_atomically(self.staging / PROVENANCE, f"{text}\n".encode())
        (self.path / file).parent.mkdir(parents=True, exist_ok=True)
        for folder in folders:
            paths.replace_folder(self.staging / folder, self.path / folder)
        for one in (file, PROVENANCE):
            (self.staging / one).replace(self.path / one)

    def _read_provenance(self) -> dict[str, Any]:
        try:
            provenance = json.loads((self.path / PROVENANCE).read_bytes())
        except (FileNotFoundError, ValueError):
            return {
                "format_version": FORMAT_VERSION,
                "finished": False,
                "notebooks": {},
                "site": {},
            }
        if provenance["format_version"] > FORMAT_VERSION:
            raise ArrayAuditError(
                f"{self.path} was made by a newer arrayaudit; upgrade to read it."
            )
        return provenance
