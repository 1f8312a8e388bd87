"""Classify a user's new samples with a saved model."""

import sys
from pathlib import Path
from typing import Any

from arrayaudit.analysis.saved_model import SavedModel
from arrayaudit.datasets.reading.read import read_expression
from arrayaudit.errors import ArrayAuditError
from arrayaudit.paths import write_atomically
from arrayaudit.reporting.text import to_csv


def predict(
    folder: Path,
    matrix: Path,
    out: Path | None,
    overwrite: bool,
    allow_missing: bool,
    reading: dict[str, Any],
) -> None:
    """The calls go to ``out`` or standard output, as CSV, and any warnings to standard error."""
    if out and out.exists() and not overwrite:
        raise ArrayAuditError(f"{out} exists. Choose another --out, or give --overwrite.")
    model = SavedModel.load(folder)
    data = read_expression(matrix, expected_genes=model.genes, **reading)
    calls, warnings = model.predict(data.X, allow_missing)
    print(
        f"Read {len(data.X):,} samples x {data.X.shape[1]:,} genes.", *data.notes, file=sys.stderr
    )
    for warning in warnings:
        print(f"arrayaudit: warning: {warning}", file=sys.stderr)
    table = to_csv(calls.reset_index())
    if out:
        write_atomically(out, table)
    else:
        sys.stdout.write(table.decode())
