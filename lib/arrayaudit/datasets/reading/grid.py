"""Find the table in rows of cells: its header, its names, its annotations and its numbers."""

from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from arrayaudit.datasets.reading.cells import Rows, as_text
from arrayaudit.datasets.reading.files import check_cells
from arrayaudit.datasets.reading.numbers import RowReader, decimal_mark
from arrayaudit.datasets.reading.table import (
    Axis,
    Table,
    is_annotation_heading,
    is_counter,
    is_id_heading,
    simple,
)
from arrayaudit.errors import ArrayAuditError

CELLS_SAMPLED = 30_000


class Line(NamedTuple):
    number: int
    length: int  # in cells, with any empty ones at its end
    filled: int
    first: str  # its first cell that is not empty
    starts: int  # that cell's column


def read_grid(rows: Rows, asked: Collection[str], mark: str | None, unit: str = "line") -> Table:
    """Rows and columns that are mostly text, or that are named in ``asked``, are not values."""
    grid = _Grid(rows, mark or decimal_mark(_sample(rows)), unit)
    grid.find_header()
    return grid.table(asked)


def _sample(rows: Rows) -> list[Any]:
    cells: list[Any] = []
    for _, row in islice(rows(), 1, None):
        cells += row[1 :: len(row) // 500 + 1]
        if len(cells) > CELLS_SAMPLED:
            break
    return cells


class _Grid:
    def __init__(self, rows: Rows, mark: str, unit: str) -> None:
        self.rows, self.unit = rows, unit
        read, lines, parsed = RowReader(mark), [], []
        for number, cells in rows():
            starts = next(place for place, cell in enumerate(cells) if as_text(cell))
            filled = len(cells) - cells.count("")
            lines.append(Line(number, len(cells), filled, as_text(cells[starts]), starts))
            parsed.append(read(cells))
        if len(lines) < 2:
            raise ArrayAuditError("the table is empty" if not lines else "it has only one row")

        # Titles and footnotes fill far fewer cells than the table's rows do.
        usual = float(np.median([line.filled for line in lines[len(lines) // 2 :]]))
        is_row = [line.filled >= max(min(usual - 2, 0.9 * usual), usual / 2, 2) for line in lines]
        if not any(is_row):
            raise ArrayAuditError("no row has more than one cell, so it holds no matrix")
        top, end = is_row.index(True), len(lines)
        while lines[end - 1].filled == 1 and (
            " " in lines[end - 1].first or lines[end - 1].length == 1
        ):
            end -= 1
        kept = [
            at
            for at in range(top, end)
            if not (lines[at].filled == 1 and lines[at].first[0] == "#")
        ]
        skipped = [
            f"{unit} {lines[at].number}" for at in sorted(set(range(len(lines))) - set(kept))
        ]
        self.notes = [f"Skipped as a title or a note: {', '.join(skipped[:5])}."] * bool(skipped)

        self.lines, width = [lines[at] for at in kept], max(lines[at].length for at in kept)
        check_cells(len(kept) * width)
        self.values = np.full((len(kept), width), np.nan)
        self.is_text = np.zeros(self.values.shape, bool)
        for row, at in enumerate(kept):
            (numbers, text), parsed[at] = parsed[at], (np.empty(0), [])
            self.values[row, : len(numbers)], self.is_text[row, text] = numbers, True

    def find_header(self) -> None:
        """Sets ``header``, or None, and leaves only the rows under it."""
        first, body = self._cells({self.lines[0].number})[0], self.lines[1:]
        if not body:
            raise ArrayAuditError("it has a header and no values")
        length = Counter(line.length for line in body).most_common(1)[0][0]
        is_used = self.is_text[1:].any(axis=0) | ~np.isnan(self.values[1:]).all(axis=0)
        self.left = min(line.starts for line in body)
        named = max(place for place, cell in enumerate(first) if cell) + 1
        last = max(np.flatnonzero(is_used).max(initial=0), max(line.filled for line in body) - 1)
        lacks_one = named == last and bool(first[self.left])
        is_short = lacks_one and len(first) == length - 1  # R writes no heading over row names
        width = self.values.shape[1]
        padded = [*[""] * bool(is_short), *first, *[""] * width][:width]
        self.header = padded if is_short or self._is_header(padded) else None
        # A spreadsheet pads R's header at its end, which would shift every name by one.
        is_padded = lacks_one and len(first) == length and self.is_text[1:, self.left].mean() > 0.5
        if self.header and is_padded and not is_id_heading(first[self.left]):
            raise ArrayAuditError(
                f"{self.unit} {self.lines[0].number} has no heading for the last column. Add one "
                "or, if the headings are shifted as R writes them, an empty cell in front"
            )
        for line in body:
            overflows = line.length > length and self.header and is_used[length:].any()
            if line.length < min(length, named + is_short) or (overflows and line.filled > length):
                raise ArrayAuditError(
                    f"{self.unit} {line.number} has {line.length} cells, but most have {length}"
                )
        if self.header:
            self.lines, self.values, self.is_text = body, self.values[1:], self.is_text[1:]

    def _is_header(self, first: list[str]) -> bool:
        numeric = ~np.isnan(self.values[1:]).all(axis=0) & (self.is_text[1:].mean(axis=0) < 0.5)
        if is_id_heading(first[self.left]) and (
            first[self.left] or not self.values[0, self.left] > 0
        ):
            return True
        if self.is_text[0, numeric].sum() > numeric.sum() / 2:
            return True
        # Numbered samples, over values that are not whole numbers, or in order.
        own, others = self.values[0, numeric], self.values[1:20][:, numeric]
        is_numbering = len(own) > 2 and np.all(own % 1 == 0) and len(set(own)) == len(own)
        return bool(
            is_numbering and (np.nanmean(others % 1 > 0) > 0.5 or np.all(np.diff(own) == 1))
        )

    def table(self, wanted: Collection[str]) -> Table:
        width, is_number = self.values.shape[1], ~np.isnan(self.values)
        header = self.header or [""] * width
        # A name means itself where the file has it, and else any other spelling of it.
        written = {*header, *(line.first for line in self.lines)}
        asked = {name if name in written else _loosely(name) for name in wanted}
        is_empty = ~(is_number | self.is_text).any(axis=0) & np.array([not name for name in header])
        is_empty[: self.left] = True
        text_columns = (self.is_text.sum(axis=0) > is_number.sum(axis=0)) | _aside(header, asked)
        text_columns[self.left] |= self._holds_ids(header[self.left], is_number)
        text_columns &= ~is_empty
        columns = np.flatnonzero(~text_columns & ~is_empty)
        if not len(columns):
            raise ArrayAuditError("no column holds numbers")

        about = self._columns(np.flatnonzero(text_columns).tolist())
        named_by = _naming_column(about, header, asked)
        names = None if named_by is None else about.pop(named_by)
        headings = about.get(self.left) or names or [""] * len(self.lines)
        text_rows = self.is_text[:, columns].sum(axis=1) > is_number[:, columns].sum(axis=1)
        text_rows |= _aside(headings, asked) | _aside(names or headings, asked)
        # A row with neither a name nor a number, such as one of units, is no gene.
        is_nameless = np.array([not name for name in names or "x" * len(self.lines)])
        rows = np.flatnonzero(~text_rows & ~(is_nameless & ~is_number[:, columns].any(axis=1)))
        if not len(rows):
            raise ArrayAuditError("no row holds numbers")
        values = self.values[np.ix_(rows, columns)]
        self._check(self.is_text[np.ix_(rows, columns)] | np.isinf(values), rows, columns, names)

        aside = np.flatnonzero(text_rows)
        cells = self._cells({self.lines[row].number for row in aside})
        over_columns = {
            headings[row] or next(filter(None, texts), f"row {row + 1}"): texts + [""] * width
            for row, texts in zip(aside, cells, strict=True)
        }
        beside_rows = {header[at] or f"column {at + 1}": texts for at, texts in about.items()}
        across = Axis(self.header, over_columns).only(columns)
        corner = "" if named_by is None else header[named_by]
        notes = self.notes + ["It has no header row."] * (self.header is None)
        return Table(
            values, Axis(names, beside_rows).only(rows), across, corner, None, tuple(notes)
        )

    def _holds_ids(self, heading: str, is_number: np.ndarray) -> bool:
        """Is a first column of numbers a list of identifiers, such as Entrez's?"""
        if self.header and is_id_heading(heading):
            return True
        own, others = (
            self.values[is_number[:, self.left], self.left],
            self.values[:50, self.left + 1 :],
        )
        if len(own) < 10 or np.any(own % 1) or len(set(own)) < len(own):
            return False
        return bool(np.mean(others % 1 > 0) > 0.5 or np.all(np.diff(own) == 1))

    def _columns(self, places: list[int]) -> dict[int, list[str]]:
        """As they are written. The first is known already, and the others take another pass."""
        if places in ([], [self.left]):
            return {at: [line.first * (line.starts == at) for line in self.lines] for at in places}
        wanted = {line.number for line in self.lines}
        rows = [
            [cells[at] if at < len(cells) else "" for at in places]
            for n, cells in self.rows()
            if n in wanted
        ]
        return {
            at: list(map(as_text, texts))
            for at, texts in zip(places, zip(*rows, strict=True), strict=True)
        }

    def _cells(self, numbers: set[int]) -> list[list[str]]:
        wanted = (cells for number, cells in self.rows() if number in numbers)
        return [list(map(as_text, cells)) for cells in islice(wanted, len(numbers))]

    def _check(
        self, is_bad: np.ndarray, rows: np.ndarray, columns: np.ndarray, names: list[str] | None
    ) -> None:
        if is_bad.any():
            row, column = np.unravel_index(is_bad.argmax(), is_bad.shape)
            line, at = self.lines[rows[row]].number, columns[column]
            where = f"{self.unit} {line}" + (f" ({names[rows[row]]!r:.60})" if names else "")
            where += f", column {at + 1}" + (f" ({self.header[at]!r:.60})" if self.header else "")
            raise ArrayAuditError(
                f"{where} holds {self._cells({line})[0][at]!r:.60}, which is not a finite number. "
                "Mend it, or if that row or column holds no expression values, name it in --ignore"
            )


def _loosely(name: str) -> str:
    return f"\0{simple(name)}"


def _aside(headings: list[str], asked: set[str]) -> np.ndarray:
    """A heading that repeats is a class, such as "control", and names no annotation."""
    words = [simple(heading) for heading in headings]
    uses = Counter(words)
    return np.array(
        [
            heading in asked
            or (bool(word) and _loosely(word) in asked)
            or (uses[word] == 1 and is_annotation_heading(word))
            for heading, word in zip(headings, words, strict=True)
        ]
    )


def _naming_column(about: dict[int, list[str]], header: list[str], asked: set[str]) -> int | None:
    """The first column of text that is mostly distinct. Row numbers are the last choice."""

    def could_name(column: int) -> bool:
        heading, texts = header[column], about[column]
        is_distinct = len(set(texts)) > len(texts) / 2
        if heading and is_id_heading(heading):
            return is_distinct or (
                column == min(about) and not {heading, _loosely(heading)} & asked
            )
        return is_distinct and not is_annotation_heading(simple(heading))

    return min(filter(could_name, about), key=lambda at: is_counter(about[at]), default=None)
