"""Say where a stored file differs from its recomputed twin."""

import csv
import io
import math
from itertools import zip_longest

# Tables keep six digits, and the last may differ between machines.
RELATIVE, ABSOLUTE = 2e-5, 1e-9
MOST_NAMED = 3


def cell_differences(stored: str, recomputed: str, naming_columns: int = 1) -> list[str]:
    """The first few cells that differ between two CSV tables."""
    if stored == recomputed:
        return []
    ours, theirs = (list(csv.reader(io.StringIO(text))) or [[]] for text in (recomputed, stored))
    found: list[str] = []
    for line, (expected, given) in enumerate(zip_longest(ours, theirs, fillvalue=[""]), start=1):
        place = f"line {line} ({', '.join(max(expected, given, key=len)[:naming_columns])})"
        if len(expected) != len(given):
            return [*found, f"{place} has {len(given)} cells, and should have {len(expected)}"]
        found += [
            f"{place}, column {column!r} holds {cell!r}, but the stored folds give {right!r}"
            for column, right, cell in zip(ours[0], expected, given, strict=True)
            if not _alike(right, cell)
        ]
        if len(found) >= MOST_NAMED:
            break
    return found[:MOST_NAMED]


def line_differences(stored: str, recomputed: str) -> list[str]:
    """The first line that differs between two texts."""
    pairs = zip_longest(stored.splitlines(), recomputed.splitlines(), fillvalue="")
    for number, (given, expected) in enumerate(pairs, start=1):
        if given != expected:
            given, expected = (" ".join(line.split()) for line in (given, expected))
            return [f"line {number} reads {given!r}, but the stored folds give {expected!r}"]
    return []


def _alike(one: str, other: str) -> bool:
    try:
        return one == other or math.isclose(
            float(one), float(other), rel_tol=RELATIVE, abs_tol=ABSOLUTE
        )
    except ValueError:
        return False
