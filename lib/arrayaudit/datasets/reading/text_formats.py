"""GCT, GEO series matrix and ARFF files."""

import csv
from collections.abc import Collection
from dataclasses import replace

import arff
import numpy as np

from arrayaudit.datasets.reading.cells import as_text, delimited
from arrayaudit.datasets.reading.files import check_cells
from arrayaudit.datasets.reading.roles import read_grid
from arrayaudit.datasets.reading.table import Axis, Table, is_id_heading
from arrayaudit.errors import ArrayAuditError

GEO_BEGIN, GEO_END = "!series_matrix_table_begin", "!series_matrix_table_end"


def is_gct(lines: list[str]) -> bool:
    return bool(lines) and lines[0].startswith(("#1.2", "#1.3"))


def is_geo(lines: list[str]) -> bool:
    return any(
        line.lstrip('"').startswith(("!Series_", "!Sample_", GEO_BEGIN)) for line in lines[:50]
    )


def read_gct(lines: list[str], asked: Collection[str], mark: str | None) -> Table:
    rows = delimited(lines[2:], first=3, separator="\t")
    try:
        genes, samples, *extras = map(int, lines[1].split())
        beside, over = extras or (1, 0)
        head = [cells for _, (_, cells) in zip(range(over + 1), rows(), strict=False)]
        beside += not extras and head[0][2].casefold() == "description"  # some have id and Name
        annotations = [*head[0][1 : beside + 1], *(cells[0] for cells in head[1:])]
    except (ValueError, IndexError):
        raise ArrayAuditError(
            "line 2 should give the numbers of rows and columns, and line 3 the header"
        ) from None
    table = read_grid(rows, [*asked, *annotations], mark)
    held = (
        len(table.values) + len(table.columns.about) - over,
        table.values.shape[1] + len(table.rows.about) - beside,
    )
    if held != (genes, samples):
        raise ArrayAuditError(
            f"line 2 promises {genes} genes x {samples} samples, but it has {held[0]} x {held[1]}"
        )
    return replace(table, genes_in="rows")


def geo_samples(lines: list[str]) -> Axis:
    """Characteristics go by the name in each cell, as they shift rows where a sample lacks one."""
    described = (line for line in lines if line.lstrip('"').startswith("!Sample_"))
    about: dict[str, list[str]] = {}
    for heading, *cells in csv.reader(described, delimiter="\t"):
        for sample, cell in enumerate(cells):
            name, text = heading.removeprefix("!Sample_"), cell
            if name.startswith("characteristics") and ":" in cell:
                name, _, text = cell.partition(":")
                name += " (channel 2)" * heading.endswith("ch2")
            elif not name.startswith(("characteristics", "title", "geo_accession", "source_name")):
                continue
            if text.strip():
                texts = about.setdefault(name.strip(), [""] * len(cells))
                texts[sample] = texts[sample] or text.strip()
    if "geo_accession" not in about:
        raise ArrayAuditError("it has no !Sample_geo_accession line")
    return Axis(about.pop("geo_accession"), about)


def read_geo(lines: list[str], asked: Collection[str], mark: str | None) -> Table:
    marks = [
        at for at, line in enumerate(lines) if line.lstrip('"').startswith((GEO_BEGIN, GEO_END))
    ]
    if len(marks) != 2:
        raise ArrayAuditError(f"it lacks {GEO_END if marks else GEO_BEGIN}, so it may be cut short")
    begin, end = marks
    if end - begin <= 2:
        raise ArrayAuditError(
            "this series matrix has no values. Give the series' own table as the matrix, "
            "and this file as --labels"
        )
    table = read_grid(delimited(lines[begin + 1 : end], begin + 2, "\t"), asked, mark)
    samples = geo_samples(lines)
    place = {name: at for at, name in enumerate(samples.names or [])}
    if unknown := [name for name in table.columns.names or [] if name not in place]:
        raise ArrayAuditError(f"its table has a sample, {unknown[0]!r}, that it does not describe")
    described = samples.only(np.array([place[name] for name in table.columns.names or []]))
    return replace(table, columns=described, genes_in="rows")


def read_arff(lines: list[str]) -> Table:
    check_cells(
        sum(line.lstrip()[:10].lower() == "@attribute" for line in lines)
        * sum(not line.startswith("@") for line in lines)
    )
    content = arff.load(iter(lines))
    if not content["data"]:
        raise ArrayAuditError("the table is empty")
    cells, attributes = np.array(content["data"], dtype=object), content["attributes"]
    is_number = np.array(
        [
            kind in ("NUMERIC", "REAL", "INTEGER") and not is_id_heading(name)
            for name, kind in attributes
        ]
    )
    about = {
        attributes[at][0]: list(map(as_text, cells[:, at])) for at in np.flatnonzero(~is_number)
    }
    ids = next((name for name, texts in about.items() if len(set(texts)) == len(texts)), None)
    genes = Axis([attributes[at][0] for at in np.flatnonzero(is_number)])
    samples = Axis(about.pop(ids) if ids else None, about)
    return Table(cells[:, is_number].astype(float), samples, genes, ids or "", "columns")
