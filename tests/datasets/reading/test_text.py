"""Delimited files as people save them."""

import csv
import gzip
import io
import re
import unicodedata

import numpy as np
import pytest

from arrayaudit import read_expression
from arrayaudit.datasets.reading import files
from arrayaudit.errors import ArrayAuditError


def rewritten(text, cell=lambda cell: cell, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(map(cell, row) for row in csv.reader(io.StringIO(text)))
    return out.getvalue()


def numbers(form):
    return lambda cell: form(float(cell)) if re.fullmatch(r"[\d.]+", cell) else cell


def german(number):
    return f"{number:,.2f}".translate({44: 46, 46: 44})


VARIANTS = {
    "clean": lambda text: text,
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons": lambda text: text.replace(",", ";"),
    "bars": lambda text: text.replace(",", "|"),
    "spaces": lambda text: text.replace(",", "   "),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: rewritten(text, lambda cell: cell.replace(".", ",")),
    "thousands": lambda text: rewritten(text, numbers("{:,.2f}".format)),
    "German thousands": lambda text: rewritten(text, numbers(german), delimiter=";"),
    "exponents": lambda text: rewritten(text, numbers("{:.8E}".format)),
    "all quoted": lambda text: rewritten(text, quoting=csv.QUOTE_ALL),
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "a title": lambda text: f"Study 7, exported 2026\n\n{text}",
    "a padded title": lambda text: f"Study 7{',' * 12}\n{text}",
    "sep=": lambda text: f"sep=;\n{text.replace(',', ';')}",
    "a comment with commas": lambda text: f"# made{', with care' * 13}\n{text}",
    "comments": lambda text: f"# by a script\n{text}# the end\n",
    "a footnote": lambda text: f"{text}\nSource: our lab,,,,\n",
    "empty rows": lambda text: text.replace("\n", "\n,,,\n\n"),
    "trailing commas": lambda text: text.replace("\n", ",,\n"),
    "an empty first column": lambda text: "".join(f",{line}\n" for line in text.splitlines()),
    "R's short header": lambda text: text.partition(",")[2],
    "a full stop": lambda text: text.replace("normal", "normal.", 1),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "no corner": lambda text: text[text.index(",") :],
    "another case": lambda text: text.replace("class", "CLASS").replace("tumour", "Tumour ", 1),
}


@pytest.mark.parametrize("genes_in", ["rows", "columns"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_reads_as_the_clean_file_does(variant, genes_in, made, write, same):
    X, y = made()
    X = X.rename(columns={"G3": "Gé"})
    table = X.join(y)
    text = (table.T if genes_in == "rows" else table).to_csv(index_label="id")
    data = read_expression(write(VARIANTS[variant](text)), "class")
    same(data, X, y)
    assert data.X.index.tolist() == X.index.tolist()
    assert f"Its genes are in {genes_in}." in data.notes


@pytest.mark.parametrize("missing", ["", "NA", "NaN", "null", "#N/A", "?", " na "])
def test_missing_values(missing, made, write, same):
    X, y = made()
    X.iloc[0, 0] = X.iloc[:, 5] = X.iloc[2, -1] = np.nan
    same(read_expression(write(y.to_frame().join(X).to_csv(na_rep=missing)), "class"), X, y)


def test_annotations_beside_the_genes_are_no_samples(made, write, same):
    X, _ = made(genes=120)
    table = X.T.assign(pvalue=0.01, Chr=["X", *"1" * 119], note="kinase, putative", Length=900)
    table.insert(0, "Entrez", range(5000, 5120))
    table.loc["__no_feature"] = table.iloc[0]
    data = read_expression(write(table.to_csv()))
    same(data, X)
    assert (
        "Not read as expression values: __no_feature, Entrez, pvalue, Chr, note, Length."
        in data.notes
    )


@pytest.mark.parametrize("corner", ["GeneID", "", "NCBI"])
def test_numbers_as_names_over_counts(corner, made, write, same):
    X, _ = made(genes=100, counts=True)
    X.columns, X.index = [str(7 * n + 1) for n in range(100)], [f"0{n}" for n in range(8)]
    data = read_expression(write(X.T.astype(int).to_csv(index_label=corner)))
    same(data, X)
    assert data.X.index.tolist() == X.index.tolist()


def test_labels_by_the_number_of_their_row_or_column(made, write, same):
    X, y = made()
    codes = (y == "tumour").astype(int).astype(str)
    same(
        read_expression(write(codes.to_frame().join(X).to_csv(header=False)), "column 2"),
        X,
        codes,
        False,
    )
    text = y.to_frame().join(X).T.to_csv(header=False, index=False)
    same(read_expression(write(text), "row 1"), X, y, False)


def test_no_header_and_no_names(made, write, same):
    X, y = made()
    same(
        read_expression(write(X.join(y).to_csv(header=False, index=False)), "column 13"),
        X,
        y,
        False,
    )


@pytest.mark.parametrize("name", ["gene_0", "GeneA", "feature0"])
def test_a_first_gene_is_no_column_of_ids(name, made, write, same):
    X, y = made(counts=True)
    X = X.rename(columns={"G0": name})
    same(read_expression(write(X.join(y).to_csv(index=False)), "class"), X, y)


def test_a_short_header_over_a_last_column_of_missing_values(write):
    data = read_expression(write("a\tb\tc\nA\t1\t2\tNA\nB\t3\t4\tNA\n"), genes_in="rows")
    assert data.X.to_dict("index") == {"a": {"A": 1, "B": 3}, "b": {"A": 2, "B": 4}}


@pytest.mark.parametrize(
    "text", [",S1\nA,8.1\nB,2\n", '"S1"\n"A" 8.1\n"B" 2\n', "gene;S1\nA;8,1\nB;2\n"]
)
def test_a_single_sample(text, write):
    data = read_expression(write(text), expected_genes=["A", "B"])
    assert data.X.to_dict("index") == {"S1": {"A": 8.1, "B": 2}}


def test_text_with_underscores_is_no_number(made, write, same):
    X, y = made()
    same(read_expression(write(X.assign(plate="1_2").join(y).to_csv()), "class"), X, y)


def test_a_row_of_units_is_no_gene(write):
    assert read_expression(write("gene,a,b\n,-,-\nA,1,2\nB,3,4\n")).X.columns.tolist() == ["A", "B"]


def test_row_numbers_give_way_to_gene_names(made, write, same):
    X, _ = made(genes=100)
    table = X.T.reset_index(names="symbol")
    same(read_expression(write(table.to_csv())), X)
    same(read_expression(write(table[::-1].to_csv())), X.iloc[:, ::-1])


def test_repeated_and_date_mangled_gene_names(made, write):
    X, y = made(genes=10)
    X.columns = [
        "TP53",
        "TP53",
        "2-Sep",
        "Sep-07",
        "2024-03-05",
        "01.12.2023",
        "1-Mar",
        "NA",
        "1e5",
        "",
    ]
    data = read_expression(write(X.join(y).T.to_csv()), "class")
    assert data.X.columns.tolist() == [
        "TP53",
        "TP53#2",
        "SEPT2",
        "SEPT7",
        "MARCH5",
        "DEC1",
        "1-Mar",
        "NA",
        "1e5",
        "gene#10",
    ]


@pytest.mark.parametrize(
    ("cell", "decimal", "value"),
    [("1,234", "point", 1234), ("1,234", "comma", 1.234), ("1.234", "comma", 1234)],
)
def test_a_doubtful_mark_needs_the_option(cell, decimal, value, write):
    path = write(f"gene\ta\tb\nA\t{cell}\t17\nB\t5\t900\n")
    with pytest.raises(ArrayAuditError, match=f"{cell} may have decimals.*--decimal point"):
        read_expression(path)
    assert read_expression(path, decimal=decimal).X.iloc[0, 0] == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the table is empty"),
        ("\n,,\n", "the table is empty"),
        ("gene,a,b\n", "it has only one row"),
        ("some words\nand some more\n", "holds no matrix"),
        ("gene,a,b\nA,x,y\nB,x,z\n", "no column holds numbers"),
        (
            "gene,a,b,c\nA,1,2,3\n\nB,1,oops,3\nC,1,2,3\n",
            r"line 4 \('B'\), column 3 \('b'\) holds 'oops'",
        ),
        (
            "gene,a,b,c\nA,1,2,3\nB,1,-Inf,3\nC,1,2,3\n",
            "holds '-Inf', which is not a finite number",
        ),
        ("gene;a;b;c\nA;1.5;2.5;3\nB;1,5;2;3\nC;1;2;3\n", "holds '1,5'"),
        ("gene,a,b,c\nA,1,2,3\nB,1,2,3\nC,1,2\n", "line 4 has 3 cells, but most have 4"),
        ("gene,a,b\nA,1,2\nB,1,2,3\nC,1,2\nD,1,2\n", "line 3 has 4 cells, but most have 3"),
        ("a,b,c,\nA,1,2,3\nB,1,2,3\n", "line 1 has no heading for the last column"),
        ("id,a,b\nA,1,2\nB,1,2\n", "Give --genes-in rows or --genes-in columns"),
        ("\0\1\2" * 9, "it is not text"),
        (gzip.compress(b"gene,a\n" * 99)[:-9], "can't be read"),
    ],
)
def test_a_bad_file_gets_one_line_that_says_where(text, message, write):
    with pytest.raises(ArrayAuditError, match=rf"^matrix\.csv[^\n]*{message}[^\n]*$"):
        read_expression(write(text))


def test_a_column_that_is_ignored(write):
    path = write("gene,a,b,score\nA,1,2,3\nB,1,2,high\nC,1,2,3\n")
    assert read_expression(path, ignore=["score", "B"]).X.to_dict("list") == {
        "A": [1, 2],
        "C": [1, 2],
    }
    with pytest.raises(ArrayAuditError, match="no row or column 'z' to ignore"):
        read_expression(path, ignore=["score", "z"])


@pytest.mark.parametrize(
    ("limit", "piece"), [("MOST_CELLS", b"0,"), ("MOST_BYTES", b"0"), ("MOST_LINES", b"\n")]
)
def test_a_file_that_unpacks_past_a_limit_is_refused_before_its_end(
    limit, piece, write, monkeypatch
):
    monkeypatch.setattr(files, limit, 50_000)
    monkeypatch.setattr(files, "CHUNK", 10_000)
    cut_short = gzip.compress(piece * 1_000_000)[:-20]  # so reading it all would fail otherwise
    with pytest.raises(ArrayAuditError, match="the limit of"):
        read_expression(write(cut_short, "matrix.csv.gz"))
