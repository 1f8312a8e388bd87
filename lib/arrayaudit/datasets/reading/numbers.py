"""Numbers as people write them: with a decimal point or comma, and perhaps grouped thousands."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from arrayaudit.errors import ArrayAuditError

LOOKS_NUMERIC = re.compile(r"[-+\u2212]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_SPELLINGS = ["", "NA", "N/A", "#N/A", "#NV", "NaN", "null", "None", "?", "-", "--", ".", "missing"]
MISSING = {form(word): "nan" for word in _SPELLINGS for form in (str, str.lower, str.upper)}
# By the decimal mark.
GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' \u00a0\u202f\u2019]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' \u00a0\u202f\u2019]\d{3})+(,\d*)?"),
}
EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")


def decimal_mark(cells: Iterable[Any]) -> str:
    """From a sample of a file's cells. It refuses to guess whether 1,234 is about 1 or 1000."""
    certain: Counter[str] = Counter()
    doubtful: dict[str, list[str]] = {".": [], ",": []}
    small_integers = 0
    for cell in (cell.strip() for cell in cells if isinstance(cell, str)):
        if either := EITHER_WAY.fullmatch(cell):
            doubtful[either[1]].append(cell)
        elif cell.isdecimal():
            small_integers += len(cell) < 4
        elif LOOKS_NUMERIC.fullmatch(cell):
            certain.update(mark for mark in ".," if to_number(cell, mark) is not None)
    if certain["."] != certain[","]:
        return max(".,", key=lambda mark: certain[mark])
    mark = max(".,", key=lambda mark: len(doubtful[mark]))
    # Among whole numbers it may group thousands. Among none, every value has three decimals.
    if doubtful[mark] and small_integers > len(doubtful[mark]) / 5:
        raise ArrayAuditError(
            f"{doubtful[mark][0]} may have decimals, or may be in the thousands. "
            "Give --decimal point or --decimal comma"
        )
    return mark


def to_number(cell: Any, mark: str) -> float | None:
    """NaN for a missing value, and None for text."""
    if not isinstance(cell, str):
        return float(cell)
    text = cell.strip().replace("\u2212", "-")
    if GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^-+\d{mark}]", "", text)
    text = MISSING.get(text, text)
    if "_" in text or (mark == "," and "." in text):
        return None
    try:
        return float(text.replace(mark, "."))
    except ValueError:
        return None


class RowReader:
    """Turns rows into numbers. Most rows have their text where the last one did, and are quick."""

    def __init__(self, mark: str) -> None:
        self._mark = mark
        self._text_columns: list[int] = []

    def __call__(self, cells: list[Any]) -> tuple[np.ndarray, list[int]]:
        """The values, with NaN for text, and the columns that hold text."""
        rest = cells.copy()
        with suppress(ValueError, IndexError):
            text = [at for at in self._text_columns if to_number(cells[at], self._mark) is None]
            self._text_columns = text
            for column in text:
                rest[column] = "nan"
            return self._all_numbers(rest), text
        numbers = [to_number(cell, self._mark) for cell in cells]
        self._text_columns = [column for column, number in enumerate(numbers) if number is None]
        return np.array(numbers, dtype=float), self._text_columns

    def _all_numbers(self, cells: list[Any]) -> np.ndarray:
        if self._mark == ",":
            # A point becomes a comma, which no float has, so its row is read cell by cell.
            cells = "\0".join(map(str, cells)).translate({44: 46, 46: 44}).split("\0")
        try:
            return np.array(cells, dtype=float)
        except ValueError:
            return np.array([MISSING.get(cell, cell) for cell in cells], dtype=float)
