"""From a user's files to a Dataset."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from arrayaudit.datasets.dataset import Dataset
from arrayaudit.datasets.reading import orientation
from arrayaudit.datasets.reading.formats import read_table, reading
from arrayaudit.datasets.reading.joins import Joined, join_by_id, join_by_order, match_ids, pick
from arrayaudit.datasets.reading.names import NO_LABEL, class_names, gene_names
from arrayaudit.datasets.reading.sample_sheets import read_sample_sheet
from arrayaudit.datasets.reading.table import LABEL_HEADING, Table, matching, simple
from arrayaudit.errors import ArrayAuditError, listed

MARKS = {None: None, "point": ".", "comma": ","}
GROUP_HEADING = re.compile(r"(patient|subject|donor|individual|group)s?(id)?")
# In a smaller study, a gene of low counts can match the labels by chance.
SAMPLES_TO_TRUST_A_MATCH = 20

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
        return _dataset(file.name, table, texts, patients)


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
        raise ArrayAuditError(f"its sample ids ({theirs}, ...) {fault}")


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
    raise ArrayAuditError(
        f"--groups {Path(source).name!r} is no file, and no column. "
        f"There are: {listed(known, 20) or 'none'}."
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
            raise ArrayAuditError(f"it has no row or column {name!r} to ignore")
    return table


def _dataset(
    name: str, table: Table, texts: list[str] | None, patients: list[str] | None
) -> Dataset:
    ids = table.rows.names or [str(row) for row in range(1, len(table.values) + 1)]
    labels, notes = class_names(texts or [""] * len(ids))
    y = pd.Series(labels, ids, object, "class")
    is_blank = np.isnan(table.values).all(axis=1)
    is_unlabelled = y.isna().to_numpy() & (texts is not None)
    for why, left_out in {"label": is_unlabelled, "values": is_blank & ~is_unlabelled}.items():
        notes += [f"Left out, as they have no {why}: {listed(y.index[left_out], 50)}."] * bool(
            left_out.any()
        )
    kept = np.flatnonzero(~is_blank & ~is_unlabelled)
    if not len(kept):
        raise ArrayAuditError("no sample has both values and a label")
    table, y = table.with_rows(kept), y.iloc[kept]
    groups = pd.Series(patients, ids).iloc[kept] if patients else None
    if groups is not None and (unknown := groups.isin(NO_LABEL)).any():
        raise ArrayAuditError(f"these samples have no group: {listed(groups.index[unknown])}")
    if texts is not None:
        table = _without_label_copies(table, pd.factorize(y)[0])
    if aside := [*table.rows.about, *table.columns.about]:
        notes.append(f"Not read as expression values: {listed(aside, 30)}.")
    genes, renamed = gene_names(table.columns.names, table.values.shape[1])
    X = pd.DataFrame(np.ascontiguousarray(table.values), y.index, genes, copy=False)
    return Dataset(name, X, y, None, groups, (*table.notes, *notes, *renamed))


def _without_label_copies(table: Table, codes: np.ndarray) -> Table:
    """A "gene" with one value for each class is the labels under another name."""
    values, firsts = table.values, np.unique(codes, return_index=True)[1]
    suspects = np.arange(values.shape[1])
    if len(codes) < SAMPLES_TO_TRUST_A_MATCH and (values % 1 == 0).mean() > 0.5:
        suspects = np.unique([*suspects[:2], *suspects[-2:]])
    for row, code in zip(values, codes, strict=True):
        suspects = suspects[row[suspects] == values[firsts[code], suspects]]
    copies = [
        at
        for at in suspects.tolist()
        if 1 < len(set(values[firsts, at])) == len(firsts) <= len(codes) / 2
    ]
    names = table.columns.names
    return table.setting_aside(
        {at: f"{names[at] if names else at + 1} (a copy of the labels)" for at in copies}
    )
