"""Turn a catalogue entry into a checked Dataset."""

import warnings
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from arrayaudit.datasets.catalogue import Study, expand, pinned_file, study
from arrayaudit.datasets.dataset import Dataset
from arrayaudit.datasets.download import fetch
from arrayaudit.datasets.layouts import READERS, Table
from arrayaudit.errors import CorruptDataError, DataUnavailableError
from arrayaudit.paths import checksum


class Datasets(dict[str, Dataset]):
    """The data sets that could be had, by name. ``missing`` says why each other one could not."""

    def __init__(self, *datasets: Dataset) -> None:
        super().__init__({dataset.name: dataset for dataset in datasets})
        self.missing: dict[str, str] = {}

    def outline(self) -> dict[str, Any]:
        """All but the expression values, for JSON."""
        sets = {
            name: {
                "genes": dataset.X.shape[1],
                "labels": dataset.y.tolist(),
                "test": None if dataset.test is None else dataset.test.tolist(),
            }
            for name, dataset in self.items()
        }
        return {"sets": sets, "missing": self.missing}

    @classmethod
    def from_outline(cls, outline: dict[str, Any]) -> "Datasets":
        """With every value missing. That is enough to compute tables from stored folds."""
        datasets = cls()
        for name, one in outline["sets"].items():
            blank = pd.DataFrame(
                np.broadcast_to(np.nan, (len(one["labels"]), one["genes"])), copy=False
            )
            test = None if one["test"] is None else np.array(one["test"])
            datasets[name] = Dataset(name, blank, pd.Series(one["labels"], name="class"), test)
        datasets.missing = outline["missing"]
        return datasets


def load_dataset(name: str) -> Dataset:
    """Load a study from the catalogue, downloading its files if need be.

    >>> load_dataset("SRBCT")
    <Dataset SRBCT: 83 samples x 2308 genes, 4 classes>
    """
    entry = study(name)
    tables = [_read(part, "npz" if entry.bundled else entry.layout) for part in _parts(entry)]
    values = np.vstack([table.values for table in tables])
    y = _class_names(entry, [label for table in tables for label in table.labels])
    test = None if entry.test is None else np.arange(len(y)) >= len(y) - sum(entry.test)
    _check(entry, values, y, test)
    genes = _probe_names(entry, values) or tables[0].genes
    return Dataset(entry.name, pd.DataFrame(values, columns=_unique_names(genes)), y, test)


def load_datasets(names: Iterable[str]) -> Datasets:
    """Load those of the named studies that can be had, and note the others."""
    datasets = Datasets()
    for name in expand(names):
        try:
            datasets[name] = load_dataset(name)
        except DataUnavailableError as error:
            datasets.missing[name] = str(error)
    if not datasets:
        reasons = "; ".join(datasets.missing.values()) or "none was named"
        raise DataUnavailableError(f"No data set could be loaded: {reasons}")
    return datasets


def prefetch(name: str) -> dict[str, str | None]:
    """Bring a study's files to this machine without reading them, and give their checksums."""
    entry = study(name)
    fetched = [fetch(pinned_file(part.partition(":")[0])) for part in _parts(entry)]
    if entry.probes:
        with suppress(DataUnavailableError):  # loading warns of it, and goes on without names
            fetched.append(fetch(pinned_file(entry.probes["file"])))
    return {path.name: checksum(path) for path in fetched}


def _parts(entry: Study) -> list[str]:
    return [entry.bundled] if entry.bundled else entry.parts


def _read(part: str, layout: str) -> Table:
    file, _, member = part.partition(":")
    return _parsed(fetch(pinned_file(file)), member, layout)


@cache  # the notebooks of a run share a kernel, and some layouts take seconds to read
def _parsed(path: Path, member: str, layout: str) -> Table:
    if not member:
        return READERS[layout](path.read_bytes())
    with zipfile.ZipFile(path) as archive:
        members = {PurePosixPath(name).name: name for name in archive.namelist()}
        return READERS[layout](archive.read(members[member]))


def _class_names(entry: Study, labels: list[str]) -> pd.Series:
    label_of_size = {size: label for label, size in Counter(labels).items()}
    names = {label or label_of_size.get(size): name for label, name, size in entry.classes}
    return pd.Series([names.get(label, label) for label in labels], name="class")


def _check(entry: Study, values: np.ndarray, y: pd.Series, test: np.ndarray | None) -> None:
    sizes = entry.class_sizes
    checks = [
        ("shape", values.shape, (sum(sizes.values()), entry.genes)),
        ("class sizes", dict(Counter(y)), sizes),
    ]
    if entry.test is not None:
        checks.append(
            ("test classes", dict(Counter(y[test])), dict(zip(sizes, entry.test, strict=True)))
        )
    for what, found, expected in checks:
        if found != expected:
            files = " + ".join(_parts(entry))
            raise CorruptDataError(f"{files} has {what} {found}, but {entry.name} has {expected}")


def _probe_names(entry: Study, values: np.ndarray) -> list[str] | None:
    if entry.probes is None:
        return None
    try:
        named = _read(entry.probes["file"], entry.probes["layout"])
    except DataUnavailableError as error:
        warnings.warn(f"{entry.name}'s genes go by column number, as {error}", stacklevel=3)
        return None

    def signatures(matrix: np.ndarray) -> list[bytes]:
        # Sorted, as the copies order their samples differently. Adding 0 turns -0 into 0.
        return [column.tobytes() for column in np.sort(matrix.T + 0.0, axis=1)]

    probes = defaultdict(list)
    for signature, probe in zip(signatures(named.values), named.genes, strict=True):
        probes[signature].append(probe)
    matches = [probes[signature] for signature in signatures(values[: len(named.values)])]
    return [match[0] if len(match) == 1 else "" for match in matches]


def _unique_names(genes: list[str]) -> list[str]:
    """A gene with no name, or a shared one, is told apart by its column number (from 1)."""
    uses = Counter(genes)
    return [
        gene if gene and uses[gene] == 1 else f"{gene or 'gene'}#{column}"
        for column, gene in enumerate(genes, start=1)
    ]
