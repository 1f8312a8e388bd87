"""Fold records on disk: one JSON file each, named by its key. docs/results.md gives the format."""

import hashlib
import json
from pathlib import Path
from typing import Any

from arrayaudit.errors import ArrayAuditError
from arrayaudit.paths import write_atomically

FORMAT_VERSION = 1

Record = dict[str, Any]


def key_of(inputs: Record) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:32]


class FoldStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, key: str) -> Record | None:
        """The record, or None if it is absent or cut short and so has to be computed."""
        try:
            record = json.loads(self._path(key).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        if record["format_version"] > FORMAT_VERSION:
            raise ArrayAuditError(
                f"Fold {key} was stored by a newer arrayaudit; upgrade to read it."
            )
        return record

    def put(self, key: str, content: Record) -> Record:
        record = {"format_version": FORMAT_VERSION, "key": key} | content
        write_atomically(self._path(key), json.dumps(record, separators=(",", ":")).encode())
        return record

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.json"
