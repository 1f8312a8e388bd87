"""Random matrices through each format, and real files where they are at hand."""

import datetime
import gzip
import os
from pathlib import Path

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import io, sparse

from arrayaudit import read_expression
from arrayaudit.datasets.reading import files
from arrayaudit.errors import ArrayAuditError


def tsv_gz(X, y, path):
    X.join(y).T.to_csv(path, sep="\t")


def xlsx(X, y, path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(["Read me first"]).to_excel(book, sheet_name="notes", index=False)
        X.join(y).T.to_excel(book, sheet_name="values", startrow=2, startcol=1)


def gct(X, y, path):
    table = X.T.set_index(pd.Series("na", X.columns, name="Description"), append=True)
    path.write_text(
        "#1.2\n{}\t{}\n".format(*table.shape)
        + table.to_csv(sep="\t", index_label=["Name", "Description"])
    )
    codes, names = pd.factorize(y, sort=True)
    (labels := path.with_suffix(".cls")).write_text(
        f"{len(y)} 2 1\n# {' '.join(names)}\n{' '.join(map(str, codes))}\n"
    )
    return labels


def gct_1_3(X, y, path):
    table = y.to_frame().assign(dose=1.5).join(X).T
    table.insert(0, "weight", ["na", "na", *range(X.shape[1])])
    path.write_text(
        "#1.3\n{}\t{}\t1\t2\n".format(*X.T.shape) + table.to_csv(sep="\t", index_label="id")
    )


def geo(X, y, path):
    def line(name, cells):
        return "\t".join([name, *(f'"{cell}"' for cell in cells)]) + "\n"

    # Every other sample lacks the first characteristic, so its class moves up a row.
    rows = [
        ["sex: F", f"class: {label}"] if at % 2 else [f"class: {label}", ""]
        for at, label in enumerate(y)
    ]
    head = line("!Series_title", ["A study"]) + line("!Sample_geo_accession", X.index)
    head += "".join(line("!Sample_characteristics_ch1", row) for row in zip(*rows, strict=True))
    table = X.T.to_csv(sep="\t", index_label="ID_REF", na_rep="null")
    path.write_bytes(
        gzip.compress(
            f"{head}!series_matrix_table_begin\n{table}!series_matrix_table_end\n".encode()
        )
    )


def arff(X, y, path):
    head = "% a comment\n@relation r\n@attribute id string\n" + "".join(
        f"@attribute {gene} numeric\n" for gene in X
    )
    path.write_text(
        f"{head}@attribute class {{tumour,normal}}\n@data\n"
        + X.join(y).to_csv(header=False, na_rep="?")
    )


def mat(X, y, path):
    io.savemat(
        path,
        {"data": X.T.to_numpy(), "class": y.to_numpy(object), "genes": X.columns.to_numpy(object)},
    )


def h5ad(X, y, path):
    anndata.AnnData(sparse.csr_matrix(X), y.to_frame(), pd.DataFrame(index=X.columns)).write_h5ad(
        path
    )


FORMATS = {
    "a.TSV.gz": tsv_gz,
    "a.xlsx": xlsx,
    "a.gct": gct,
    "b.gct": gct_1_3,
    "a.txt.gz": geo,
    "a.arff": arff,
    "a.mat": mat,
    "a.h5ad": h5ad,
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", FORMATS)
def test_a_round_trip(name, seed, made, same, tmp_path):
    rng = np.random.default_rng(seed)
    X, y = made(seed, int(rng.integers(4, 15)), int(rng.integers(15, 60)), counts=seed == 0)
    X = (X * [1, 1, -1e-7, 1e9][seed]).mask(rng.random(X.shape) < 0.05 * seed)
    labels = FORMATS[name](X, y, tmp_path / name)
    same(read_expression(tmp_path / name, labels or "class"), X, y)


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_that_is_cut_short_or_too_large_is_refused(name, made, tmp_path, monkeypatch):
    path = tmp_path / name
    labels = FORMATS[name](*made(), path) or "class"
    with monkeypatch.context() as patch, pytest.raises(ArrayAuditError, match="limit of 50 cells"):
        patch.setattr(files, "MOST_CELLS", 50)
        read_expression(path, labels)
    path.write_bytes(path.read_bytes()[:-45])
    with pytest.raises(ArrayAuditError, match=rf"^{name}[^\n]*$"):
        read_expression(path, labels)


def test_dates_and_several_sheets_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("second")):
        for row in [
            ["gene", 1, 2, 3],
            [datetime.datetime(2021, 9, 2), 4, 5, 6.5],
            [7157, 7, "8", 9],
        ]:
            sheet.append(row)
    book.save(path := tmp_path / "a.xlsx")
    with pytest.raises(ArrayAuditError, match=r"\['Sheet', 'second'\]. Name one in --sheet"):
        read_expression(path)
    X = read_expression(path, sheet="second").X
    assert X.to_dict() == {"SEPT2": {"1": 4, "2": 5, "3": 6.5}, "7157": {"1": 7, "2": 8, "3": 9}}


def test_a_matlab_matrix_with_its_labels_first(made, same, tmp_path):
    X, y = made()
    codes = (y == "tumour").astype(int)
    io.savemat(
        path := tmp_path / "a.mat", {"data": np.column_stack([codes, X]), "other": np.eye(3)}
    )
    with pytest.raises(ArrayAuditError, match="Name one in --sheet"):
        read_expression(path, "column 1")
    same(read_expression(path, "column 1", sheet="data"), X, codes.astype(str), names=False)


@pytest.mark.parametrize(
    ("name", "labels", "column", "shape", "sizes"),
    [
        ("miGCM_expressed.gct", "miGCM_218.mal.slice.cls", None, (75, 187), [43, 32]),
        ("miGCM_expressed.gct", "miGCM_218.tt.slice.cls", None, (75, 187), [19, 15, 14, 10, 9, 8]),
        ("GSE285754_series_matrix.txt.gz", "ev treatment", None, (18, 757), [10, 8]),
        ("GSE285754_series_matrix.txt.gz", "ev cell line", None, (18, 757), [8, 5, 5]),
        (
            "gse201926_raw_counts.tsv.gz",
            "gse201926_series_matrix.txt.gz",
            "phenotype",
            (12, 39376),
            [6, 6],
        ),
        ("pulm1_subset1.arff", "pulm.columns.disease.state", None, (116, 100), [45, 32, 22, 17]),
        ("gene_data.xlsx", "header", None, (6, 16560), [3, 3]),
        (
            "10x_pbmc68k_reduced_legacy.h5ad",
            "bulk_labels",
            None,
            (700, 765),
            [240, 129, 95, 68, 54, 43, 31, 19, 13, 8],
        ),
        ("sigmatrixMicro.txt", None, None, (11, 819), []),
    ],
)
def test_a_real_file(name, labels, column, shape, sizes, monkeypatch):
    folder = Path(os.environ.get("ARRAYAUDIT_DATA", "none")).parent / "userfiles"
    if not (folder / name).exists():
        pytest.skip(f"{name} is not at hand")
    monkeypatch.chdir(folder)
    data = read_expression(name, labels, label_column=column)
    assert (data.X.shape, data.y.value_counts().tolist()) == (shape, sizes)
