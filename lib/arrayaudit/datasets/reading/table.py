"""A file's numbers and what it says of them, before it is known which way the samples run."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from arrayaudit.datasets.reading.cells import as_text

# Headings of identifiers, of labels, and of numbers that are neither a gene's nor a sample's.
GENE_HEADING = re.compile(
    r"(hugo|hgnc|entrez|ensembl)?(gene|probe(set)?|feature|transcript|symbol|entrez|ensembl)s?"
    r"(id|name|symbol|accession(number)?)?s?|idref"
)
SAMPLE_HEADING = re.compile(
    r"(sample|array|specimen|patient|subject|donor|cell)s?(id|name|no|number)?s?"
)
# Not "ids", as IDS is a gene.
ID_HEADING = re.compile(r"|id|names?|index|no|row(name)?s?|unnamed0")
LABEL_HEADING = re.compile(
    r"class(es)?|labels?|(sub)?type|groups?|condition|diagnosis|phenotype|target|outcome|status"
)
OTHER_HEADING = re.compile(
    r"age|sex|gender|batch|stage|grade|survival|(patient|subject|donor)(id)?|replicate|description|"
    r"chr|chrom(osome)?|start|end|strand|(gene)?length|entrez(gene)?(id)?|gene(id|name|symbol)|"
    r"basemean|aveexpr|log2?(fc|foldchange|cpm)|foldchange|lfcse|stat|(adj)?p(val|value|adj)|"
    r"qval(ue)?|fdr|total|sum|mean|average|nofeature|ambiguous|toolowaqual|notaligned|"
    r"alignmentnotunique|n(unmapped|multimapping|nofeature|ambiguous)|[ge]weight"
)
_ANNOTATION = re.compile(
    "|".join(
        one.pattern
        for one in (GENE_HEADING, SAMPLE_HEADING, ID_HEADING, LABEL_HEADING, OTHER_HEADING)
    )
)


def simple(name: str) -> str:
    """For comparing headings: "Sample ID" and "sample_id" are alike."""
    return "".join(filter(str.isalnum, name.casefold()))


def is_id_heading(name: str) -> bool:
    headings = GENE_HEADING, SAMPLE_HEADING, ID_HEADING
    return any(one.fullmatch(simple(name)) for one in headings)


def is_annotation_heading(name: str) -> bool:
    return bool(_ANNOTATION.fullmatch(simple(name) or "?"))


def are_row_numbers(heading: str, texts: list[str]) -> bool:
    """As pandas and R write them. After sorting or filtering they need not count up."""
    return simple(heading) in ("", "index", "unnamed0", "x") and all(map(str.isdecimal, texts))


def is_counter(names: list[str]) -> bool:
    """Do they count up from 0 or 1?"""
    return any(names == list(map(str, range(first, first + len(names)))) for first in (0, 1))


@dataclass(frozen=True)
class Axis:
    """The rows or the columns: their names, if any, and other text about each, by its heading."""

    names: list[str] | None = None
    about: dict[str, list[str]] = field(default_factory=dict)

    def only(self, kept: np.ndarray) -> "Axis":
        def some(texts: list[str]) -> list[str]:
            return [texts[place] for place in kept]

        about = {heading: some(texts) for heading, texts in self.about.items()}
        return Axis(self.names and some(self.names), about)


@dataclass(frozen=True)
class Table:
    """``corner`` is the heading of the row names. ``genes_in`` is set if the format fixes it."""

    values: np.ndarray
    rows: Axis
    columns: Axis
    corner: str = ""
    genes_in: str | None = None
    notes: tuple[str, ...] = ()

    def turned(self) -> "Table":
        return replace(self, values=self.values.T, rows=self.columns, columns=self.rows)

    def noting(self, *notes: str) -> "Table":
        return replace(self, notes=self.notes + notes)

    def with_rows(self, kept: np.ndarray) -> "Table":
        if len(kept) == len(self.values):
            return self
        return replace(self, values=self.values[kept], rows=self.rows.only(kept))

    def with_columns(self, kept: np.ndarray) -> "Table":
        return self.turned().with_rows(kept).turned()

    def setting_aside(self, columns: dict[int, str]) -> "Table":
        """These columns of numbers become text about the rows, under the given headings."""
        moved = {
            name: list(map(as_text, self.values[:, at].tolist())) for at, name in columns.items()
        }
        table = replace(self, rows=Axis(self.rows.names, self.rows.about | moved))
        return table.with_columns(np.setdiff1d(np.arange(self.values.shape[1]), list(columns)))


def matching(name: str, headings: list[str]) -> list[str]:
    """The headings that are ``name`` exactly or, if none is, but for case and punctuation."""
    word = simple(name)
    exact = [heading for heading in headings if heading == name]
    return exact or [heading for heading in headings if word and simple(heading) == word]
