"""Read a file of labels or groups."""

from collections import Counter
from pathlib import Path

from arrayaudit.datasets.reading.cells import as_text, delimited, sheets
from arrayaudit.datasets.reading.files import ending, text_lines
from arrayaudit.datasets.reading.formats import WORKBOOKS, holds_numbers
from arrayaudit.datasets.reading.numbers import to_number
from arrayaudit.datasets.reading.table import are_row_numbers, is_id_heading
from arrayaudit.datasets.reading.text_formats import geo_samples, is_geo
from arrayaudit.errors import ArrayAuditError


def read_sample_sheet(path: Path) -> list[list[str]]:
    """Its rows, all of one length, without any title."""
    if ending(path) in WORKBOOKS:
        found = sorted(sheets(path).values(), key=holds_numbers)
        rows = [cells for sheet in found[:1] for _, cells in sheet()]
    elif is_geo(lines := text_lines(path)):
        samples = geo_samples(lines)
        columns = {"geo_accession": samples.names or []} | samples.about
        rows = [list(columns), *map(list, zip(*columns.values(), strict=True))]
    elif ending(path) == ".cls":
        rows = [["class"], *([label] for label in _cls_labels(lines))]
    else:
        rows = [cells for _, cells in delimited(lines, separator=_separator(lines))()]
    if not rows:
        raise ArrayAuditError("it is empty")
    return _trimmed([[as_text(cell) for cell in row] for row in rows])


def _separator(lines: list[str]) -> str:
    """The one that most lines have. Spaces count only if the first words are all distinct."""
    filled = [line.strip("\r\n") for line in lines if line.strip()]
    best = max("\t;,|", key=lambda mark: sum(mark in line for line in filled))
    if sum(best in line for line in filled) > len(filled) / 2:
        return best
    first_words = [line.split()[0] for line in filled if " " in line.strip()]
    return " " if len(set(first_words)) == len(filled) > 1 else "\t"


def _trimmed(rows: list[list[str]]) -> list[list[str]]:
    comments = [row for row in rows if row[0].startswith("#")]
    if len(comments) < len(rows) and (len(comments) > 1 or rows[0][0].startswith("# ")):
        rows = [row for row in rows if row not in comments]
    filled = [len(row) - row.count("") for row in rows]
    if sorted(filled)[len(rows) // 2] > 1:
        rows = rows[next(at for at, count in enumerate(filled) if count > 1) :]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    if len(rows[0]) == width - 1:  # as R writes it
        rows[0] = ["", *rows[0]]
    if long := [row for row in rows if any(row[width:])]:
        raise ArrayAuditError(f"the row of {long[0][0]!r:.60} has more cells than the others")
    columns = [[(row + [""] * width)[at] for row in rows] for at in range(width)]
    columns = [column for column in columns if any(column)]
    if are_row_numbers(columns[0][0], columns[0][1:]) and any(map(_are_ids, columns[1:])):
        del columns[0]
    return (
        [[cell] for cell in rows[0]]
        if len(rows) == 1
        else list(map(list, zip(*columns, strict=True)))
    )


def _are_ids(column: list[str]) -> bool:
    is_named = is_id_heading(column[0]) or to_number(column[-1], ".") is None
    return is_named and len(set(column)) > 0.8 * len(column)


def _cls_labels(lines: list[str]) -> list[str]:
    rows = [line.replace("#", " ", 1).split() for line in lines if line.strip()]
    if len(rows) < 3 or len(rows[0]) < 2 or not rows[0][0].isdecimal():
        raise ArrayAuditError(
            "a CLS file of classes needs a line of counts, one of names and one of labels"
        )
    names, labels = rows[1], [label for row in rows[2:] for label in row]
    if len(labels) != int(rows[0][0]):
        raise ArrayAuditError(f"line 1 promises {rows[0][0]} labels, but it has {len(labels)}")
    codes = list(dict.fromkeys(labels))
    if set(codes) <= set(names):
        return labels
    # Numbers count through the names, from 0 or from 1. Other codes go by first appearance.
    for first in (0, 1):
        if set(codes) <= set(numbers := [str(first + at) for at in range(len(names))]):
            codes = numbers
            break
    if len(codes) != len(names):
        raise ArrayAuditError(
            f"line 2 names {len(names)} classes, but its labels have {len(codes)}"
        )
    return [names[codes.index(label)] for label in labels]
