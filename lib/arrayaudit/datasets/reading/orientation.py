"""Which way the samples run, and where in a table its labels are."""

import re
from collections.abc import Callable, Collection
from typing import TypeVar

from arrayaudit.datasets.reading.table import GENE_HEADING, Table, matching, simple
from arrayaudit.errors import ArrayAuditError

# With nothing else to go by, a side this long, and this many times the other, is the genes.
MANY_GENES, LOPSIDED = 100, 5
FROM_HEADER = "header"
NUMBERED = re.compile(r"(column|row) ?([1-9]\d*)", re.IGNORECASE)
AMBIGUOUS = "its genes could be its rows or its columns. Give --genes-in rows or --genes-in columns"

Found = TypeVar("Found")


def ways_round(table: Table, genes_in: str | None) -> dict[str, Table]:
    """The table with samples as its rows, for each place that the genes could be in."""
    ways = {"columns": table, "rows": table.turned()}
    known = genes_in or table.genes_in
    return {known: ways[known]} if known else ways


def by_evidence(
    ways: dict[str, Table], look: Callable[[Table], Found | None]
) -> tuple[str, Found] | None:
    """The one way round in which ``look`` finds something, and what it finds."""
    found = {way: result for way, table in ways.items() if (result := look(table)) is not None}
    if not found:
        return None
    way = only({way: ways[way] for way in found})
    return way, found[way]


def only(ways: dict[str, Table]) -> str:
    """The one way that is left. A heading such as "gene" over the row names settles a tie."""
    if len(ways) == 1:
        return next(iter(ways))
    if GENE_HEADING.fullmatch(simple(ways["rows"].corner)):
        return "rows"
    raise ArrayAuditError(AMBIGUOUS)


def by_genes(ways: dict[str, Table], genes: Collection[str]) -> str:
    """By the names of ``genes``, if the table has any; or else by its shape."""
    if len(ways) == 1:
        return only(ways)
    known = {gene.casefold() for gene in genes}
    shared = {
        way: len(known & {name.casefold() for name in one.columns.names or []})
        for way, one in ways.items()
    }
    if shared["rows"] != shared["columns"]:
        return max(shared, key=lambda way: shared[way])
    for way, table in ways.items():
        samples, count = table.values.shape
        if count != samples and (
            count == len(genes) or count >= max(MANY_GENES, LOPSIDED * samples)
        ):
            return way
    return only(ways)


def holding(table: Table, name: str) -> tuple[Table, list[str]] | None:
    """What ``table`` says of each sample under ``name``, and the table with that set aside."""
    names = table.columns.names or []
    if not (found := matching(name, list(table.rows.about))):
        places = [at for at, one in enumerate(names) if one == name] or [
            at for at, one in enumerate(names) if simple(one) == simple(name)
        ]
        if not names and (number := NUMBERED.fullmatch(name)):
            places = [int(number[2]) - 1] * (int(number[2]) <= table.values.shape[1])
        if len(places) == 1:
            table, found = table.setting_aside({places[0]: name}), [name]
    if len(found) > 1:
        raise ArrayAuditError(f"{name!r} could be any of {found}")
    return (table, table.rows.about[found[0]]) if found else None


def in_sample_names(table: Table, name: str) -> tuple[Table, list[str]] | None:
    """Classes as the samples' own names, less any replicate's number: Normal1, Normal2, Tumor1."""
    if not table.rows.names or simple(name) not in (FROM_HEADER, simple(table.corner)):
        return None
    labels = table.rows.names
    if len(set(labels)) > len(labels) / 2:
        labels = [
            re.sub(r"\.\d+$", "", one) for one in labels
        ]  # as R and pandas tell repeats apart
    if len(set(labels)) > len(labels) / 2:
        labels = [re.sub(r"[\W_]*(rep)?\d+$", "", one, flags=re.IGNORECASE) for one in labels]
    return (table, labels) if 1 < len(set(labels)) <= len(labels) / 2 else None
