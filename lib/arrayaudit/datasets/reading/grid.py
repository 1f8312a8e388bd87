"""Find the table among rows of cells: where it starts and ends, and whether it has a header."""

from collections import Counter
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from arrayaudit.datasets.reading.cells import Rows, as_text
from arrayaudit.datasets.reading.files import check_cells
from arrayaudit.datasets.reading.numbers import RowReader, decimal_mark
from arrayaudit.datasets.reading.table import is_id_heading
from arrayaudit.errors import ArrayAuditError

CELLS_SAMPLED = 30_000


class Line(NamedTuple):
    number: int
    length: int  # in cells, with any empty ones at its end
    filled: int
    texts: int  # cells that are neither numbers nor missing
    first: str  # its first cell that is not empty
    starts: int  # that cell's column


class Grid:
    """``values`` and ``is_text`` have a row for each of the ``lines`` under ``header``."""

    def __init__(self, rows: Rows, mark: str | None, unit: str, may_have_header: bool) -> None:
        self.rows, self.unit = rows, unit
        read, lines, parsed = RowReader(mark or decimal_mark(_sample(rows))), [], []
        for number, cells in rows():
            parsed.append(read(cells))
            starts = next(place for place, cell in enumerate(cells) if as_text(cell))
            counts = len(cells), len(cells) - cells.count(""), len(parsed[-1][1])
            lines.append(Line(number, *counts, as_text(cells[starts]), starts))
        kept = _table_lines(lines)
        self.skipped = [lines[at].number for at in sorted(set(range(len(lines))) - set(kept))]
        self.lines, self.width = [lines[at] for at in kept], max(lines[at].length for at in kept)
        self.left = min(line.starts for line in self.lines[1:])

        check_cells(len(kept) * self.width)
        self.values = np.full((len(kept), self.width), np.nan)
        self.is_text = np.zeros(self.values.shape, bool)
        for row, at in enumerate(kept):
            (numbers, text), parsed[at] = parsed[at], (np.empty(0), [])  # so that memory is freed
            self.values[row, : len(numbers)], self.is_text[row, text] = numbers, True

        first = self._aligned_first_row()
        self.header = first if may_have_header and self._is_header(first) else None
        if self.header:
            self.lines, self.values, self.is_text = (
                self.lines[1:],
                self.values[1:],
                self.is_text[1:],
            )

    def cells(self, numbers: set[int]) -> list[list[str]]:
        """The lines of these numbers, as they are written."""
        wanted = (cells for number, cells in self.rows() if number in numbers)
        return [list(map(as_text, cells)) for cells in islice(wanted, len(numbers))]

    def columns(self, places: list[int]) -> dict[int, list[str]]:
        """As they are written. The first is known already, and the others take another pass."""
        if places in ([], [self.left]):
            return {at: [line.first * (line.starts == at) for line in self.lines] for at in places}
        wanted, found = {line.number for line in self.lines}, {at: list[str]() for at in places}
        for number, cells in self.rows():
            for at in places if number in wanted else []:
                found[at].append(as_text(cells[at]) if at < len(cells) else "")
        return found

    def _aligned_first_row(self) -> list[str]:
        """With a cell over each column. It also checks that the other rows are whole."""
        first, body = self.cells({self.lines[0].number})[0], self.lines[1:]
        length = Counter(line.length for line in body).most_common(1)[0][0]
        in_use = np.flatnonzero(
            self.is_text[1:].any(axis=0) | ~np.isnan(self.values[1:]).all(axis=0)
        )
        used = max(in_use.max(initial=0) + 1, *(line.filled for line in body))
        headed = max(place for place, cell in enumerate(first) if cell) + 1
        if headed == used - 1 and first[self.left]:
            if len(first) == length - 1:  # R writes no heading over the row names
                first, headed = ["", *first], used
            elif self._may_be_shifted(first, length):
                raise ArrayAuditError(
                    f"{self.unit} {self.lines[0].number} has no heading for the last column. Add "
                    "one or, if the headings are shifted as R writes them, an empty cell in front"
                )
        for line in body:
            if line.length < min(length, headed) or line.filled > max(length, headed):
                raise ArrayAuditError(
                    f"{self.unit} {line.number} has {line.length} cells, but most have {length}"
                )
        return (first + [""] * self.width)[: self.width]

    def _may_be_shifted(self, first: list[str], length: int) -> bool:
        """A spreadsheet pads R's short header at its end, which shifts every name by one."""
        over_names = self.is_text[1:, self.left].mean() > 0.5 and not is_id_heading(
            first[self.left]
        )
        return len(first) == length and self.lines[0].texts > 1 and over_names

    def _is_header(self, first: list[str]) -> bool:
        numeric = ~np.isnan(self.values[1:]).all(axis=0) & (self.is_text[1:].mean(axis=0) < 0.5)
        if is_id_heading(first[self.left]) or self.is_text[0, numeric].sum() > numeric.sum() / 2:
            return True
        # Numbers as names: over values that are not whole numbers, or in order.
        numeric[self.left] &= not self.is_text[0, self.left]
        own, others = self.values[0, numeric], self.values[1:20][:, numeric]
        if len(own) < 3 or np.any(own % 1 != 0) or len(set(own)) < len(own):
            return False
        in_order = np.all(np.diff(own) == 1) or (len(own) > 7 and np.all(np.diff(own) > 0))
        return bool(in_order or np.mean(others % 1 > 0) > 0.5)


def _sample(rows: Rows) -> list[Any]:
    cells: list[Any] = []
    for _, row in islice(rows(), 1, None):
        cells += row[1 :: len(row) // 500 + 1]
        if len(cells) > CELLS_SAMPLED:
            break
    return cells


def _table_lines(lines: list[Line]) -> list[int]:
    """Without titles, comments and footnotes, which fill far fewer cells than the table's rows."""
    if len(lines) < 2:
        raise ArrayAuditError("it has only one row" if lines else "the table is empty")
    usual = float(np.median([line.filled for line in lines[len(lines) // 2 :]]))
    is_row = [line.filled >= max(min(usual - 2, 0.9 * usual), usual / 2, 2) for line in lines]
    if not any(is_row):
        raise ArrayAuditError("no row has more than one cell, so it holds no matrix")
    top, end = is_row.index(True), len(lines)
    if usual == 2 and top and lines[top].texts < 2 and lines[top - 1].first[0] != "#":
        top -= 1  # the one heading of a single sample
    while top < end - 1 and lines[top].first.startswith("# ") and lines[top + 1].texts > usual / 2:
        top += 1
    while lines[end - 1].filled == 1 and (
        " " in lines[end - 1].first or lines[end - 1].length == 1
    ):
        end -= 1
    kept = [at for at in range(top, end) if lines[at].filled > 1 or lines[at].first[0] != "#"]
    if len(kept) < 2:
        raise ArrayAuditError("it has a header and no values")
    return kept
