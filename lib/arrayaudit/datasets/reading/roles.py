"""Decide which of a grid's rows and columns are names, which annotations, and which values."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from arrayaudit.datasets.reading.cells import Rows
from arrayaudit.datasets.reading.grid import Grid
from arrayaudit.datasets.reading.table import (
    Axis,
    Table,
    are_row_numbers,
    is_annotation_heading,
    is_id_heading,
    simple,
)
from arrayaudit.errors import ArrayAuditError

# This many counts are hardly ever all distinct.
MANY_ROWS = 100


def read_grid(rows: Rows, asked: Collection[str], mark: str | None, unit: str = "line") -> Table:
    """Rows and columns that are mostly text, or that are named in ``asked``, are not values."""
    grid = Grid(rows, mark, unit, may_have_header="row1" not in map(simple, asked))
    header, is_number = grid.header or [""] * grid.width, ~np.isnan(grid.values)
    wanted = _Wanted(asked, {*header, *(line.first for line in grid.lines)})
    column_headings = [name or f"column {at}" for at, name in enumerate(header, start=1)]

    is_used = (is_number | grid.is_text).any(axis=0) | np.array(list(map(bool, header)))
    is_used[: grid.left] = False
    aside = (grid.is_text.sum(axis=0) > is_number.sum(axis=0)) | wanted.among(column_headings)
    aside[grid.left] |= _holds_ids(grid)
    columns = np.flatnonzero(is_used & ~aside)
    if not len(columns):
        raise ArrayAuditError("no column holds numbers")
    about = grid.columns(np.flatnonzero(is_used & aside).tolist())
    named_by = _naming_column(about, header, wanted)
    row_headings = _row_headings(about, named_by, grid, wanted)
    names = None if named_by is None else about.pop(named_by)

    numbers = is_number[:, columns].sum(axis=1)
    aside = (grid.is_text[:, columns].sum(axis=1) > numbers) | wanted.among(row_headings)
    # A row with neither a name nor a number, such as one of units, is nothing.
    is_blank = (numbers == 0) & (np.array(names) == "" if names else False)
    rows_kept = np.flatnonzero(~aside & ~is_blank)
    if not len(rows_kept):
        raise ArrayAuditError("no row holds numbers")
    values = _values(grid, rows_kept, columns, names)

    written = grid.cells({grid.lines[row].number for row in np.flatnonzero(aside)})
    over_columns = {
        row_headings[row]: texts + [""] * grid.width
        for row, texts in zip(np.flatnonzero(aside), written, strict=True)
    }
    beside_rows = {
        column_headings[at]: texts
        for at, texts in about.items()
        if not are_row_numbers(header[at], texts) or column_headings[at] in wanted
    }
    skipped = ", ".join(f"{unit} {number}" for number in grid.skipped[:5])
    notes = [f"Skipped as a title or a note: {skipped}."] * bool(skipped)
    return Table(
        values,
        Axis(names, beside_rows).only(rows_kept),
        Axis(grid.header, over_columns).only(columns),
        corner="" if named_by is None else header[named_by],
        notes=(*notes, *["It has no header row."] * (grid.header is None)),
    )


class _Wanted:
    """A name means itself where the file has it, and else any other spelling of it."""

    def __init__(self, asked: Collection[str], written: set[str]) -> None:
        self._exact = {name for name in asked if name in written}
        self._loose = {simple(name) for name in asked if name not in written} - {""}

    def __contains__(self, heading: str) -> bool:
        return heading in self._exact or (bool(self._loose) and simple(heading) in self._loose)

    def among(self, headings: list[str]) -> np.ndarray:
        """Those asked for, and the usual annotations. A heading that repeats is a class."""
        uses = Counter(headings)
        return np.array(
            [one in self or (uses[one] == 1 and is_annotation_heading(one)) for one in headings]
        )


def _holds_ids(grid: Grid) -> bool:
    """Is a first column of numbers a list of identifiers, such as Entrez's?"""
    if grid.header and is_id_heading(grid.header[grid.left]):
        return True
    own, others = grid.values[:, grid.left], grid.values[:MANY_ROWS, grid.left + 1 :]
    own = own[~np.isnan(own)]
    if len(own) < 10 or np.any(own % 1) or len(set(own)) < len(own):
        return False
    has_ties = (
        len(own) >= MANY_ROWS
        and np.mean([len(set(one)) < len(one) for one in grid.values[:, grid.left + 1 :][:, :20].T])
        > 0.9
    )
    return bool(has_ties or np.mean(others % 1 > 0) > 0.5 or np.all(np.diff(own) == 1))


def _naming_column(about: dict[int, list[str]], header: list[str], wanted: _Wanted) -> int | None:
    """The first column of text that is mostly distinct. Row numbers are the last choice."""

    def could_name(column: int) -> bool:
        heading, texts = header[column], about[column]
        is_distinct = len(set(texts)) > len(texts) / 2
        if heading and is_id_heading(heading):
            return is_distinct or (column == min(about) and heading not in wanted)
        return is_distinct and not is_annotation_heading(heading)

    usable = filter(could_name, about)
    return min(usable, key=lambda at: are_row_numbers(header[at], about[at]), default=None)


def _row_headings(
    about: dict[int, list[str]], named_by: int | None, grid: Grid, wanted: _Wanted
) -> list[str]:
    """A row of labels may be headed in the first column, though the names are in another."""
    blank = [""] * len(grid.lines)
    firsts, names = about.get(grid.left, blank), blank if named_by is None else about[named_by]
    headings = []
    for row, (first, name) in enumerate(zip(firsts, names, strict=True), start=1):
        number = f"row {row + bool(grid.header)}"
        headings.append(
            next((one for one in (number, first) if one in wanted), name or first or number)
        )
    return headings


def _values(
    grid: Grid, rows: np.ndarray, columns: np.ndarray, names: list[str] | None
) -> np.ndarray:
    values = grid.values[np.ix_(rows, columns)]
    is_bad = grid.is_text[np.ix_(rows, columns)] | np.isinf(values)
    if is_bad.any():
        row, column = np.unravel_index(is_bad.argmax(), is_bad.shape)
        line, at = grid.lines[rows[row]].number, columns[column]
        where = f"{grid.unit} {line}" + (f" ({names[rows[row]]!r:.60})" if names else "")
        where += f", column {at + 1}" + (f" ({grid.header[at]!r:.60})" if grid.header else "")
        raise ArrayAuditError(
            f"{where} holds {grid.cells({line})[0][at]!r:.60}, which is not a finite number. "
            "Mend it, or if that row or column holds no expression values, name it in --ignore"
        )
    return values
