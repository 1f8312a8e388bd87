"""Rows of cells as text, from a delimited file or a sheet of a workbook."""

import csv
import datetime
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook

from arrayaudit.datasets.reading.files import check_bytes, check_cells
from arrayaudit.datasets.reading.numbers import LOOKS_NUMERIC
from arrayaudit.errors import ArrayAuditError

# Each call gives the rows anew: a line number, and cells that are text or, from a workbook, floats.
Rows = Callable[[], Iterator[tuple[int, list[Any]]]]

SEPARATORS = "\t;,|"
LINES_SAMPLED, CHARACTERS_SAMPLED = 40, 2000
USED_RANGE = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')


def delimited(lines: Sequence[str], first: int = 1, separator: str | None = None) -> Rows:
    """``first`` is the number of the first of ``lines``. Empty rows are left out."""
    separator = separator or find_separator(lines)

    def rows() -> Iterator[tuple[int, list[Any]]]:
        source = map(str.strip, lines) if separator == " " else lines
        reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield first - 1 + reader.line_num, cells
        except csv.Error as error:
            where = f"line {first - 1 + reader.line_num}"
            raise ArrayAuditError(
                f"{where} can't be read ({error}); is a quote left open?"
            ) from None

    return rows


def find_separator(lines: Sequence[str]) -> str:
    """The one that frees the most numbers, and then the one that most lines have alike."""
    step = max(len(lines) // LINES_SAMPLED, 1)
    sample = [line[:CHARACTERS_SAMPLED].strip("\r\n") for line in lines[::-step] if line.strip()]

    def merit(separator: str) -> tuple[int, int]:
        rows = [next(csv.reader([line], delimiter=separator)) for line in sample]
        split = [row for row in rows if len(row) > 1]
        numbers = sum(bool(LOOKS_NUMERIC.fullmatch(cell.strip())) for row in split for cell in row)
        return numbers, max(Counter(map(len, split)).values(), default=0)

    best = max(SEPARATORS, key=merit)
    # Names have spaces in them, so spaces separate only where nothing else frees as many numbers.
    by_spaces, by_best = merit(" "), merit(best)
    is_split = by_best[1] > len(sample) / 2
    return " " if by_spaces[0] > (2 * by_best[0] + len(sample)) * is_split else best


def sheets(path: Path) -> dict[str, Rows]:
    """Those that are not empty."""
    if path.suffix.lower() != ".xls":
        _check_workbook(path)
    workbook = CalamineWorkbook.from_path(path)
    found: dict[str, Rows] = {}
    for name in workbook.sheet_names:
        table = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
        rows = [(number, list(map(_cell, row))) for number, row in enumerate(table, start=1)]
        if filled := [(number, row) for number, row in rows if any(map(as_text, row))]:
            found[name] = filled.__iter__
    return found


def as_text(cell: Any) -> str:
    """A whole number has no ".0", so that 7 is one name in a workbook and in a text file."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.strip())
    return "" if cell is None or cell != cell else str(cell).removesuffix(".0")


def _cell(value: Any) -> Any:
    if type(value) in (float, int, str):
        return value
    is_midnight = isinstance(value, datetime.datetime) and value.time() == datetime.time()
    return str(value.date() if is_midnight else value)


def _check_workbook(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as member:
                if used := USED_RANGE.search(member.read(5000)):
                    letters = enumerate(reversed(used[1]))
                    check_cells(int(used[2]) * sum((code - 64) * 26**at for at, code in letters))
