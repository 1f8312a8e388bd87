"""Labels from a file, joined by id wherever there are ids."""

import pandas as pd
import pytest

from arrayaudit import read_expression
from arrayaudit.errors import ArrayAuditError

SHEETS = {
    "by id": lambda y: y.sort_index().to_csv(),
    "with no header": lambda y: y.sort_index().to_csv(header=False, sep="\t"),
    "spaces": lambda y: y.sort_index().to_csv(sep=" ", index_label="sample"),
    "R's short header": lambda y: y.sort_index().to_csv(sep=";")[1:],
    "a title": lambda y: f"Our samples\n\n{y.sort_index().to_csv(index_label='id')}",
    "ids last": lambda y: y.sort_index().reset_index().iloc[:, ::-1].to_csv(index=False),
    "more columns": lambda y: y.sort_index().reset_index().assign(age=range(len(y))).to_csv(),
    "as donors": lambda y: (
        y.sort_index().rename_axis("donor_id").reset_index().iloc[:, ::-1].to_csv()
    ),
    "comment lines": lambda y: "#Sample,Class\n#STRING,STRING\n" + y.sort_index().to_csv(),
    "BAM files": lambda y: (
        y.sort_index().rename(lambda id: f"/data/{id.replace('-', '-0')}.bam").to_csv()
    ),
    "across": lambda y: y.sort_index().to_frame().T.to_csv(),
    "as R spells ids": lambda y: (
        y.sort_index().rename(lambda id: id.lower().replace("-", ".")).to_csv()
    ),
    "a list": lambda y: "\n".join(y),
    "a list with a heading": lambda y: y.to_csv(index=False),
    "a list on one line": lambda y: ",".join(y),
    "a list as R writes it": lambda y: y.set_axis(range(1, len(y) + 1)).rename("x").to_csv(),
}


@pytest.mark.parametrize("genes_in", ["rows", "columns"])
@pytest.mark.parametrize("sheet", SHEETS)
def test_a_label_file(sheet, genes_in, made, write, same):
    X, y = made()
    matrix = write((X.T if genes_in == "rows" else X).to_csv())
    same(read_expression(matrix, write(SHEETS[sheet](y), "labels.txt")), X, y)


def test_unmatched_samples_are_listed(made, write, same):
    X, y = made()
    labels = pd.concat([y.iloc[2:], pd.Series({y.index[1]: "NA", "stranger": "tumour"})])
    data = read_expression(write(X.T.to_csv()), write(labels.to_csv(), "labels.csv"))
    same(data, X[2:], y[2:])
    assert "Not in the matrix, though they have labels: stranger." in data.notes
    assert f"Left out, as they have no label: {y.index[0]}, {y.index[1]}." in data.notes


def test_row_numbers_never_outvote_ids(made, write, same):
    X, y = made()
    matrix = write(X.reset_index(names="sample").to_csv())
    sheet = y.rename({y.index[0]: "typo"})[::-1].rename_axis("sample").reset_index()
    same(read_expression(matrix, write(sheet.to_csv(), "labels.csv")), X[1:], y[1:])


def test_samples_counted_from_0_and_from_1_are_not_shifted(made, write, same):
    X, y = made()
    matrix, y = (
        write(X.reset_index(drop=True).to_csv()),
        y.set_axis(pd.RangeIndex(1, 9, name="sample")),
    )
    same(read_expression(matrix, write(y.to_csv(), "labels.csv")), X, y)
    with pytest.raises(ArrayAuditError, match="don't match"):
        read_expression(matrix, write(y[::-1].to_csv(), "labels.csv"))


def test_flags_of_the_classes_never_stay_as_genes(made, write, same):
    X, _ = made(samples=12)
    y = pd.Series(list("abc") * 4, X.index, name="class")
    flags = pd.get_dummies(y, "is", dtype=float).assign(code=[1, 2, None] + [1, 2, 3] * 3)
    same(read_expression(write(X.join(flags).join(y).to_csv()), "class"), X, y)


def test_classes_that_end_in_a_number_and_were_told_apart_by_r(made, write, same):
    X, _ = made()
    names = [f"stage{stage}{ending}" for stage in "12" for ending in ["", ".1", ".2", ".3"]]
    assert (
        read_expression(write(X.set_axis(names).T.to_csv()), "header").y.tolist()
        == ["stage1"] * 4 + ["stage2"] * 4
    )


def test_numbered_samples_and_numbered_genes(made, write, same):
    X, y = made(genes=40)
    X.columns, X.index, y.index = (
        map(str, range(1, 41)),
        [f"X{n}" for n in range(8, 0, -1)],
        range(8, 0, -1),
    )
    labels = y.sort_index().to_frame().assign(age=range(20, 28))
    same(read_expression(write(X.T.to_csv()), write(labels.to_csv(), "labels.csv")), X, y)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (
            lambda y: y.rename(lambda id: f"other{id}").to_csv(),
            "sample ids .* don't match the matrix's",
        ),
        (
            lambda y: "\n".join(y[1:]),
            "it has 7 lines and no sample ids, but the matrix has 12 or 8",
        ),
        (lambda y: y[1:].to_csv(index=False), "no sample ids"),
        (lambda y: f"{y.to_csv()}S-1,third\n", "sample 'S-1' has two rows that differ"),
        (lambda y: pd.DataFrame({"a": y, "b": y}).to_csv(), "Name one in --label-column: a, b"),
        (lambda y: y.to_frame().assign(run="other" + y.index).to_csv(index=False), "don't match"),
        (lambda y: "", "it is empty"),
    ],
)
def test_a_label_file_that_does_not_fit(sheet, message, made, write):
    X, y = made()
    with pytest.raises(ArrayAuditError, match=rf"^labels\.csv: .*{message}"):
        read_expression(write(X.T.to_csv()), write(sheet(y), "labels.csv"))


def test_a_square_matrix_with_a_bare_list_needs_the_option(made, write, same):
    X, y = made(genes=8)
    paths = write(X.to_csv()), write("\n".join(y), "labels.txt")
    with pytest.raises(ArrayAuditError, match="--genes-in"):
        read_expression(*paths)
    same(read_expression(*paths, genes_in="columns"), X, y)


@pytest.mark.parametrize("heading", ["label", "responder"])
@pytest.mark.parametrize("genes_in", ["rows", "columns"])
def test_numeric_labels_never_stay_as_a_gene(heading, genes_in, made, write, same):
    X, y = made()
    codes = (y == "tumour").astype(int)
    table = X.assign(**{heading: codes})
    matrix = write((table.T if genes_in == "rows" else table).to_csv())
    same(read_expression(matrix, write(y.to_csv(), "labels.csv")), X, y)
    data = read_expression(matrix, heading)
    same(data, X)
    assert data.y.astype(float).tolist() == codes.tolist()


@pytest.mark.parametrize("numbered", [False, True])
def test_labels_in_the_header(numbered, made, write, same):
    X, y = made()
    names = [f"{label}_{number}" if numbered else label for number, label in enumerate(y)]
    same(read_expression(write(X.set_axis(names).T.to_csv()), "header"), X, y)


def test_an_unknown_name_lists_the_known_ones(made, write):
    X, y = made()
    with pytest.raises(ArrayAuditError, match=r"'kind' is no file.*These might: class"):
        read_expression(write(X.join(y).to_csv()), "kind")


def test_short_labels_may_differ_by_case_alone(made, write):
    X, _ = made()
    data = read_expression(write(X.assign(snp=["AA", "Aa", "aa", "n/a"] * 2).to_csv()), "snp")
    assert data.y.tolist() == ["AA", "Aa", "aa", "n/a"] * 2


def test_groups_from_the_matrix_the_label_file_or_their_own(made, write, same):
    X, y = made()
    who = pd.Series([1, 1, 2, 2, 3, 3, 4, 4], y.index, name="who")
    bare, labels = (
        write(X.to_csv(), "bare.csv"),
        write(y.to_frame().join(who).to_csv(), "labels.csv"),
    )
    for matrix, given, groups in [
        (write(X.join(y).join(who).to_csv()), "class", "who"),
        (bare, labels, "who"),
        (bare, labels, write(who.sort_index().to_csv(), "groups.csv")),
    ]:
        data = read_expression(matrix, given, groups=groups)
        same(data, X, y)
        assert data.groups.astype(int).tolist() == who.tolist()
    with pytest.raises(ArrayAuditError, match="these samples have no group"):
        read_expression(bare, labels, groups=write(who[1:].to_csv(), "groups.csv"))
