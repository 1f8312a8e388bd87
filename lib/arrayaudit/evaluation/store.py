"""Fold records on disk: one JSON file each, named by its key. docs/results.md gives the format."""

import hashlib
import json
import lzma
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from arrayaudit.errors import ArrayAuditError
from arrayaudit.paths import write_atomically

FORMAT_VERSION = 1
PACK = "packed.jsonl.xz"

Record = dict[str, Any]


def key_of(inputs: Record) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:32]


def checksum_of(record: Record) -> str:
    return key_of({name: value for name, value in record.items() if name != "checksum"})[:16]


class FoldStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, key: str) -> Record | None:
        """The record as it stands, or None if it is absent or cut short."""
        try:
            record = json.loads(self._packed.get(key) or self._path(key).read_bytes())
            version = record["format_version"]
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None
        if version > FORMAT_VERSION:
            raise ArrayAuditError(
                f"Fold {key} was stored by a newer arrayaudit; upgrade to read it."
            )
        return record

    def get(self, key: str) -> Record | None:
        """The record, or None if it is absent or damaged and so has to be computed."""
        record = self.read(key)
        return record if record and record.get("checksum") == checksum_of(record) else None

    def put(self, key: str, content: Record) -> Record:
        record = {"format_version": FORMAT_VERSION, "key": key} | content
        record["checksum"] = checksum_of(record)
        write_atomically(self._path(key), _encoded(record))
        return record

    def pack(self, records: Iterable[Record]) -> None:
        """Store these in one file, a line each, which takes a small part of their space."""
        lines = b"".join(_encoded(record) + b"\n" for record in records)
        write_atomically(self.folder / PACK, lzma.compress(lines))

    @cached_property
    def _packed(self) -> dict[str, bytes]:
        if not (self.folder / PACK).exists():
            return {}
        try:
            lines = lzma.decompress((self.folder / PACK).read_bytes()).splitlines()
            return {json.loads(line)["key"]: line for line in lines}
        except (lzma.LZMAError, ValueError, KeyError) as error:
            raise ArrayAuditError(f"folds/{PACK} is damaged: {error}") from error

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.json"


def _encoded(record: Record) -> bytes:
    return json.dumps(record, separators=(",", ":")).encode()
