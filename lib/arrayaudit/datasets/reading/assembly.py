"""From a table with samples as its rows, and their labels, to a Dataset."""

import numpy as np
import pandas as pd

from arrayaudit.datasets.dataset import Dataset
from arrayaudit.datasets.reading.names import NO_LABEL, class_names, gene_names
from arrayaudit.datasets.reading.table import Table
from arrayaudit.errors import ArrayAuditError, listed

# With a smaller class, a gene of low counts can follow the labels by chance.
CLASS_TO_TRUST_A_MATCH = 8


def as_dataset(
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
    """A "gene" that varies, but never within a class, is the labels under another name."""
    values, sizes = table.values, np.bincount(codes)
    if len(sizes) > len(codes) / 2:
        return table
    suspects = np.arange(values.shape[1])
    if sizes.min() < CLASS_TO_TRUST_A_MATCH and (values[:20] % 1 == 0).mean() > 0.5:
        suspects = np.unique([*suspects[: len(sizes)], *suspects[-len(sizes) :]])
    seen = np.full((len(sizes), len(suspects)), np.nan)
    for row, code in zip(values, codes, strict=True):
        seen[code] = np.where(np.isnan(seen[code]), row[suspects], seen[code])
        agrees = np.isnan(row[suspects]) | (row[suspects] == seen[code])
        suspects, seen = suspects[agrees], seen[:, agrees]
    is_known = np.isnan(values[:, suspects]).mean(axis=0) < 0.2
    copies = suspects[is_known & (np.fmax.reduce(seen) > np.fmin.reduce(seen))].tolist()
    names = table.columns.names
    return table.setting_aside(
        {at: f"{names[at] if names else at + 1} (a copy of the labels)" for at in copies}
    )
