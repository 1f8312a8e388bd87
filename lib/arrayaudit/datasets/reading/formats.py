"""Choose a file's reader, and name the file in any error."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np

from arrayaudit.datasets.reading import binary_formats, text_formats
from arrayaudit.datasets.reading.cells import Rows, delimited, sheets
from arrayaudit.datasets.reading.files import ending, text_lines
from arrayaudit.datasets.reading.numbers import to_number
from arrayaudit.datasets.reading.roles import read_grid
from arrayaudit.datasets.reading.table import Table
from arrayaudit.errors import ArrayAuditError

WORKBOOKS = (".xlsx", ".xlsm", ".xls")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    if not path.is_file():
        raise ArrayAuditError(f"{path.name or path}: there is no such file.")
    try:
        yield
    except ArrayAuditError as error:
        error.args = (f"{path.name}: {str(error).removesuffix('.')}.",)
        raise
    except Exception as error:  # each library has its own for a damaged file
        cause = " ".join(str(error).split())[:200].removesuffix(".")
        raise ArrayAuditError(
            f"{path.name} can't be read ({type(error).__name__}: {cause})."
        ) from error


def read_table(path: Path, asked: Collection[str], sheet: str | None, mark: str | None) -> Table:
    """``asked`` names the rows or columns that hold something other than expression values."""
    kind = ending(path)
    if kind in WORKBOOKS:
        return read_grid(_matrix_sheet(sheets(path), sheet), asked, mark, unit="row")
    if kind in (".mat", ".h5ad"):
        read = binary_formats.read_mat if kind == ".mat" else binary_formats.read_h5ad
        return _finite(read(path, sheet))
    lines = text_lines(path)
    if kind == ".arff":
        return _finite(text_formats.read_arff(lines))
    if text_formats.is_geo(lines):
        return text_formats.read_geo(lines, asked, mark)
    if text_formats.is_gct(lines):
        return text_formats.read_gct(lines, asked, mark)
    return read_grid(delimited(lines), asked, mark)


def holds_numbers(rows: Rows) -> bool:
    """Does this sheet look more like a matrix than like notes, or a list of samples?"""
    cells = [cell for _, row in islice(rows(), 200) for cell in row[:200] if cell != ""]
    numbers = sum(
        to_number(cell, ".") is not None or to_number(cell, ",") is not None for cell in cells
    )
    return numbers > max(0.55 * len(cells), 6)


def _matrix_sheet(found: dict[str, Rows], name: str | None) -> Rows:
    if not found:
        raise ArrayAuditError("the table is empty")
    likely = [one for one, rows in found.items() if holds_numbers(rows)] or list(found)
    if name not in found and (name or len(likely) > 1):
        raise ArrayAuditError(f"its sheets are {list(found)}. Name one in --sheet")
    return found[name or likely[0]]


def _finite(table: Table) -> Table:
    if not table.values.size:
        raise ArrayAuditError("the table is empty")
    if np.isinf(table.values).any():
        row, column = np.argwhere(np.isinf(table.values))[0] + 1
        raise ArrayAuditError(f"row {row}, column {column} of its matrix is infinite")
    return table
