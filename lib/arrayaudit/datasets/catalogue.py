"""data/catalogue.toml, as objects."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from arrayaudit import paths
from arrayaudit.errors import ArrayAuditError


@dataclass(frozen=True)
class PinnedFile:
    name: str
    urls: list[str] = field(default_factory=list)
    sha256: str | None = None
    git_blob_sha1: str | None = None


@dataclass(frozen=True)
class Study:
    """One data set. The head of catalogue.toml explains the fields."""

    name: str
    collection: str
    title: str
    citation: str
    parts: list[str]
    layout: str
    genes: int
    classes: list[tuple[str, str, int]]
    test: list[int] | None = None
    probes: dict[str, str] | None = None
    bundled: str | None = None
    note: str = ""

    @property
    def class_sizes(self) -> dict[str, int]:
        return {name: size for _, name, size in self.classes}


@cache
def _catalogue() -> dict[str, Any]:
    return tomllib.loads((paths.DATA / "catalogue.toml").read_text(encoding="utf-8"))


def studies() -> dict[str, Study]:
    return {name: Study(name, **entry) for name, entry in _catalogue()["datasets"].items()}


def study(name: str) -> Study:
    """The study of this name, in any letter case."""
    known = studies()
    for candidate in known.values():
        if candidate.name.lower() == name.lower():
            return candidate
    raise ArrayAuditError(f"Unknown data set {name!r}. Valid data sets: {', '.join(known)}.")


def expand(names: Iterable[str]) -> list[str]:
    """Study names as the catalogue spells them. A collection's name stands for all its studies."""
    expanded = []
    for name in names:
        members = [s.name for s in studies().values() if s.collection.lower() == name.lower()]
        expanded += members or [study(name).name]
    return list(dict.fromkeys(expanded))


def pinned_file(name: str) -> PinnedFile:
    return PinnedFile(name, **_catalogue()["files"][name])
