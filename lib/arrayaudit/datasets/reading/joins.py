"""Join the rows of a label file to the samples of a matrix."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from arrayaudit.datasets.reading.numbers import to_number
from arrayaudit.datasets.reading.table import (
    OTHER_HEADING,
    Axis,
    are_row_numbers,
    is_annotation_heading,
    is_counter,
    is_id_heading,
    matching,
    simple,
)
from arrayaudit.errors import ArrayAuditError, listed

BY_ORDER = "The label file and the matrix share no sample ids, so they were joined by their order."


@dataclass(frozen=True)
class Joined:
    """A text per sample of the matrix, under each of the file's headings. "" where it has none."""

    columns: dict[str, list[str]]
    notes: tuple[str, ...] = ()


def loose(name: str) -> str:
    """A sample's id, less what R, a spreadsheet or a scanner does to it."""
    text = re.sub(r"^.*/(?=[^/]+\.(cel|bam))|\.(cel|bam)(\.gz)?$|^x(?=\d)", "", name.casefold())
    return re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"[\W_]", ".", text))


class Match(NamedTuple):
    """Column ``at`` of ``table`` has ``shared`` of the matrix's ``ids``, which is a ``share``."""

    shared: int
    share: float
    ids: list[str]
    table: list[list[str]]
    at: int


def match_ids(rows: list[list[str]], samples: Axis) -> Match | None:
    """The column of the file, or its first row, that best matches ids of these samples."""
    across = [*map(list, zip(*rows, strict=True))]
    theirs = [(rows, at) for at in range(len(rows[0]))] + [(across, 0)]
    others = [texts for texts in samples.about.values() if len(set(texts)) == len(texts)]
    matches = []
    for ids in filter(None, [samples.names, *others]):
        ours = [loose(name) for name in ids]
        for table, at in theirs:
            if len(table[0]) > 1 and (shared := _shared_ids(ours, [row[at] for row in table])):
                matches.append(Match(shared, shared / len(ids), ids, table, at))
    return max(matches, key=lambda match: (not is_counter(match.ids), match.shared), default=None)


def _shared_ids(ours: list[str], column: list[str]) -> int:
    """How many, or 0 if what they share may be chance."""
    heading, theirs = column[0], set(map(loose, column)) - {""}
    shared = theirs.intersection(ours)
    is_other = OTHER_HEADING.fullmatch(simple(heading)) and not is_id_heading(heading)
    if is_other or len(theirs) <= len(column) / 2:
        return 0
    if not all(map(str.isdecimal, shared)):
        return len(shared) * (len(shared) >= min(len(ours), len(column)) / 4)
    # Numbers are shared by any two tables that count their rows, and by numbered genes.
    if are_row_numbers(heading, column[1:]):
        is_reordering = shared == theirs == set(ours) and ours != column[1:]
        return len(shared) * is_reordering
    counts_otherwise = is_counter(ours) and ours[0] == "0" and "0" not in theirs
    return len(shared) * (len(shared) >= len(ours) / 2 and not counts_otherwise)


def join_by_id(match: Match) -> Joined:
    ids, table, at = match[2:]
    if repeated := [name for name, uses in Counter(ids).items() if uses > 1]:
        raise ArrayAuditError(
            f"the matrix has several samples named {listed(repeated)}, so they can't be joined"
        )

    theirs = [row[at] for row in table]
    is_safe = all(len({*map(loose, names)}) == len(set(names)) for names in (ids, theirs))
    key = loose if is_safe else str
    keys = set(map(key, ids))
    has_header = key(theirs[0]) not in keys
    by_key: dict[str, list[str]] = {}
    for row in table[has_header:]:
        if row[at] and by_key.setdefault(key(row[at]), row) != row:
            raise ArrayAuditError(f"sample {row[at]!r:.60} has two rows that differ")
    blank = [""] * len(table[0])
    joined = [by_key.get(key(name), blank) for name in ids]
    extra = [row[at] for name, row in by_key.items() if name not in keys]
    notes = (f"Not in the matrix, though they have labels: {listed(extra, 50)}.",) * bool(extra)
    return Joined(_by_heading(table[0] if has_header else blank, joined, without=at), notes)


def join_by_order(rows: list[list[str]], samples: Axis, count: int) -> Joined | None:
    """None if the counts differ, or if both sides have ids: those must then agree."""
    is_heading = any(is_annotation_heading(cell) for cell in rows[0])
    is_repeated = any(sum(row[at] == cell for row in rows) > 1 for at, cell in enumerate(rows[0]))
    has_header = (len(rows) == count + 1 or is_heading) and (not is_repeated or len(rows[0]) > 1)
    body, header = rows[has_header:], rows[0] if has_header else [""] * len(rows[0])
    if len(body) != count:
        return None
    columns = list(map(list, zip(*body, strict=True)))
    ids = [
        at
        for at, texts in enumerate(columns)
        if len(columns) > 1
        and len(set(texts)) == count
        and (at == 0 or is_id_heading(header[at]) or to_number(texts[0], ".") is None)
    ]
    for texts in (columns[at] for at in ids if not is_counter(columns[at])):
        is_shuffled_numbering = is_counter(sorted(texts, key=lambda text: (len(text), text)))
        if is_shuffled_numbering or (samples.names and not is_counter(samples.names)):
            return None
    return Joined(_by_heading(header, body, without=ids[0] if ids else -1), (BY_ORDER,))


def _by_heading(header: list[str], rows: list[list[str]], without: int) -> dict[str, list[str]]:
    return {
        heading or f"column {at + 1}": [row[at] for row in rows]
        for at, heading in enumerate(header)
        if at != without
    }


def pick(
    columns: dict[str, list[str]], name: str | None, usual: re.Pattern[str], option: str
) -> list[str]:
    """The column that is named; or else the only one, or the only one with a ``usual`` heading."""
    likely = matching(name, list(columns)) if name else list(columns)
    if not name and len(likely) > 1:
        likely = [heading for heading in likely if usual.fullmatch(simple(heading))]
    if len(likely) != 1:
        lack = f"it has no one column {name!r}" if name else "several of its columns could be meant"
        raise ArrayAuditError(f"{lack}. Name one in {option}: {listed(columns, 20)}")
    return columns[likely[0]]
