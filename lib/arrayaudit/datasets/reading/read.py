"""From a user's files to a Dataset."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from arrayaudit.datasets.dataset import Dataset
from arrayaudit.datasets.reading import orientation
from arrayaudit.datasets.reading.assembly import as_dataset
from arrayaudit.datasets.reading.formats import read_table, reading
from arrayaudit.datasets.reading.joins import Joined, join_by_id, join_by_order, match_ids, pick
from arrayaudit.datasets.reading.sample_sheets import read_sample_sheet
from arrayaudit.datasets.reading.table import LABEL_HEADING, Table, matching, simple
from arrayaudit.errors import ArrayAuditError, NotThereError, listed

MARKS = {None: None, "point": ".", "comma": ","}
GROUP_HEADING = re.compile(r"(patient|subject|donor|individual|group)s?(id)?")

Source = str | os.PathLike[str]


def read_expression(
    path: Source,
    labels: Source | None = None,
    *,
    label_column: str | None = None,
    groups: Source | None = None,
    genes_in: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    ignore: Sequence[str] = (),
    expected_genes: Collection[str] = (),
) -> Dataset:
    """Read a matrix: CSV or TSV (gzipped too), xlsx, GCT, GEO series matrix, ARFF, mat or h5ad.

    Parameters
    ----------
    labels : a file; the name of a column, row, variable or GEO characteristic; or "header".
        Samples with no label are left out, and named in the result's ``notes``.
    label_column : which column of the label file, if it has several.
    groups : a file, or a name in the matrix or the label file: each sample's patient, say.
    genes_in : "rows" or "columns", if the file leaves it open.
    sheet : a workbook's sheet, a MATLAB variable or an h5ad layer.
    decimal : "point" or "comma", if the numbers leave it open.
    ignore : names of rows or columns that hold no expression values.
    expected_genes : names by which to tell which way the genes run.
    """
    if genes_in not in (None, "rows", "columns") or decimal not in MARKS:
        raise ArrayAuditError(
            "genes_in may be 'rows' or 'columns', and decimal 'point' or 'comma'."
        )
    file, ignore = Path(path).expanduser(), [ignore] if isinstance(ignore, str) else ignore
    names = [str(source) for source in (labels, groups) if source and not file_of(source)]
    with reading(file):
        table = read_table(file, [*names, *ignore], sheet, MARKS[decimal])
    ways, joined, texts = orientation.ways_round(table, genes_in), None, None
    if label_file := file_of(labels):
        way, joined = _join(label_file, ways)
        with reading(label_file):
            texts = pick(joined.columns, label_column, LABEL_HEADING, "--label-column")
        table = ways[way].noting(*joined.notes)
    else:
        with reading(file):
            way, table, texts = _own_labels(ways, str(labels or ""), expected_genes)
    table, patients = _groups(table, groups, joined)
    with reading(file):
        table = _without(table.noting(f"Its genes are in {way}."), ignore)
        return as_dataset(file.name, table, texts, patients)


def file_of(source: Source | None) -> Path | None:
    """The file that ``source`` names, or None if it is the name of a column."""
    if not source:
        return None
    path = Path(source).expanduser()
    return path if not isinstance(source, str) or path.is_file() else None


def _join(path: Path, ways: dict[str, Table]) -> tuple[str, Joined]:
    with reading(path):
        rows = read_sample_sheet(path)
        matches = {way: match for way, one in ways.items() if (match := match_ids(rows, one.rows))}
        if matches:
            best = max(match[:2] for match in matches.values())
            way = orientation.only({way: ways[way] for way in matches if matches[way][:2] == best})
            return way, join_by_id(matches[way])
        found = orientation.by_evidence(
            ways, lambda one: join_by_order(rows, one.rows, len(one.values))
        )
        if found:
            return found
        sizes = " or ".join(f"{len(one.values):,}" for one in ways.values())
        if len(rows[0]) == 1:
            raise ArrayAuditError(
                f"it has {len(rows):,} lines and no sample ids, but the matrix has {sizes} samples"
            )
        ours = min(ways.values(), key=lambda one: len(one.values)).rows.names
        theirs = listed([row[0] for row in rows[1:4]])
        fault = (
            f"don't match the matrix's ({listed(ours[:3])}, ...)"
            if ours
            else f"can't be matched: the matrix has no ids, and {sizes} samples"
        )
        raise NotThereError(f"its sample ids ({theirs}, ...) {fault}", str(path))


def _own_labels(
    ways: dict[str, Table], name: str, genes: Collection[str]
) -> tuple[str, Table, list[str] | None]:
    if not name:
        way = orientation.by_genes(ways, genes)
        return way, ways[way], None
    if numbered := orientation.NUMBERED.fullmatch(name):  # a column runs along the samples
        ways = {way: one for way, one in ways.items() if way == f"{numbered[1].lower()}s"}
    found = orientation.by_evidence(ways, lambda one: orientation.holding(one, name))
    # The header's cells are the columns' names, so its samples are columns.
    headed = {
        way: one
        for way, one in ways.items()
        if way == "rows" or len(ways) == 1 or simple(name) != orientation.FROM_HEADER
    }
    found = found or orientation.by_evidence(
        headed, lambda one: orientation.in_sample_names(one, name)
    )
    if not found:
        known = [heading for one in ways.values() for heading in one.rows.about]
        raise ArrayAuditError(
            f"{Path(name).name!r} is no file, and names no labels here"
            + f". These might: {listed(known, 20)}" * bool(known)
        )
    way, (table, texts) = found
    return way, table, texts


def _groups(
    table: Table, source: Source | None, joined: Joined | None
) -> tuple[Table, list[str] | None]:
    if not source:
        return table, None
    if path := file_of(source):
        columns = _join(path, {"known": table})[1].columns
        with reading(path):
            return table, pick(columns, None, GROUP_HEADING, "--groups, with this file as --labels")
    if joined and (found := matching(str(source), list(joined.columns))):
        return table, joined.columns[found[0]]
    if own := orientation.holding(table, str(source)):
        return own
    known = [*table.rows.about, *(joined.columns if joined else [])]
    raise NotThereError(
        f"--groups {Path(source).name!r} is no file, and no column. "
        f"There are: {listed(known, 20) or 'none'}.",
        str(source),
    )


def _without(table: Table, ignore: Sequence[str]) -> Table:
    for name in ignore:
        if matching(name, [*table.rows.about, *table.columns.about]):
            continue  # a text file's reader has set it aside
        if gene := orientation.holding(table, name):
            table = gene[0]
        elif sample := orientation.holding(table.turned(), name):
            table = sample[0].turned()
        else:
            raise NotThereError(f"it has no row or column {name!r} to ignore", name)
    return table
