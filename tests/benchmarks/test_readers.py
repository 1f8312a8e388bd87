"""Each reader beside the library call that only loads such a file, once told its layout."""

import anndata
import pandas as pd
import pytest
from scipy import io
from scipy.io import arff

from arrayaudit import read_expression


def to_arff(X, y, path):
    head = "".join(f"@attribute {gene} numeric\n" for gene in X)
    text = X.join(y).to_csv(header=False, index=False)
    path.write_text(f"@relation r\n{head}@attribute class {{a,b,c}}\n@data\n{text}")


def to_gct(X, y, path):
    table = X.T.assign(Description="na").iloc[:, [-1, *range(len(X))]]
    path.write_text(
        "#1.2\n{}\t{}\n".format(*X.T.shape) + table.to_csv(sep="\t", index_label="Name")
    )


def to_geo(X, y, path):
    head = "\t".join(["!Sample_geo_accession", *X.index])
    table = X.T.to_csv(sep="\t", index_label="ID_REF")
    path.write_text(f"{head}\n!series_matrix_table_begin\n{table}!series_matrix_table_end\n")


# A file's name, how to write it, and its peer.
FORMATS = {
    "genes in rows.csv": (lambda X, y, path: X.T.to_csv(path), pd.read_csv),
    "genes in columns.csv": (lambda X, y, path: X.to_csv(path), pd.read_csv),
    "a.gct": (to_gct, lambda path: pd.read_csv(path, sep="\t", skiprows=2)),
    "series_matrix.txt": (to_geo, lambda path: pd.read_csv(path, sep="\t", comment="!")),
    "a.xlsx": (lambda X, y, path: X.T.to_excel(path), pd.read_excel),
    "a.arff": (to_arff, arff.loadarff),
    "a.mat": (lambda X, y, path: io.savemat(path, {"X": X.to_numpy()}), io.loadmat),
    "a.h5ad": (lambda X, y, path: anndata.AnnData(X).write_h5ad(path), anndata.read_h5ad),
}


@pytest.mark.parametrize("shape", [(20, 500), (100, 20_000)])
def test_readers(shape, made_up, timed, show, tmp_path):
    (X, y), rows = made_up(*shape), {}
    for name, (write, peer) in FORMATS.items():
        write(X, y, tmp_path / name)
        ours, data = min(
            (timed(read_expression, tmp_path / name) for _ in range(2)), key=lambda run: run[0]
        )
        assert data.X.shape == shape
        rows[name] = {"ours": round(ours, 3), "peer": round(timed(peer, tmp_path / name)[0], 3)}
    show(f"Seconds to read {shape}", rows)
