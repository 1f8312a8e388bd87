"""One reader for each file layout in the catalogue."""

import io
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.io import arff, loadmat


class Table(NamedTuple):
    """Samples x genes, the labels as the file spells them, and any probe names ("" if none)."""

    values: np.ndarray
    labels: list[str]
    genes: list[str]


def _table(values: Any, labels: Any, genes: Sequence[str] | None = None) -> Table:
    matrix, codes = np.asarray(values, dtype=float), np.ravel(labels)
    if codes.dtype.kind == "f":
        codes = codes.astype(int)
    names = [""] * matrix.shape[1] if genes is None else [str(gene).strip() for gene in genes]
    return Table(matrix, codes.astype(str).tolist(), names)


def _r_objects(content: bytes) -> dict[str, Any]:
    import rdata  # slow to import, and most runs need no R file

    return rdata.conversion.convert(rdata.parser.parse_data(content), default_encoding="ascii")


def _npz(content: bytes) -> Table:
    arrays = np.load(io.BytesIO(content))
    return _table(arrays["values"], arrays["labels"], arrays["genes"])


def _mat_label_first(content: bytes) -> Table:
    data = loadmat(io.BytesIO(content))["data"]
    return _table(data[:, 1:], data[:, 0])


def _mat_x_y(content: bytes) -> Table:
    variables = loadmat(io.BytesIO(content))
    return _table(variables["X"], variables["Y"])


def _arff(content: bytes) -> Table:
    rows, header = arff.loadarff(io.StringIO(content.decode(), newline=None))
    *genes, label = header.names()
    return _table(rows[genes].tolist(), rows[label], genes)


def _arff_numbered(content: bytes) -> Table:
    return _table(*_arff(content)[:2])


def _c45(content: bytes) -> Table:
    frame = pd.read_csv(io.BytesIO(content), header=None, skipinitialspace=True)
    return _table(frame.iloc[:, :-1], frame.iloc[:, -1])


def _csv(content: bytes) -> Table:
    frame = pd.read_csv(io.BytesIO(content))
    return _table(frame.iloc[:, :-1], frame.iloc[:, -1], frame.columns[:-1].tolist())


def _labels_as_header(content: bytes) -> Table:
    frame = pd.read_csv(io.BytesIO(content), sep="\t", header=None, skiprows=1, index_col=0)
    return _table(frame.T, content.decode().splitlines()[0].split()[1:], frame.index.tolist())


def _orange_tab(content: bytes) -> Table:
    frame = pd.read_csv(io.BytesIO(content), sep="\t", skiprows=[1, 2])
    labels = frame.pop("class")
    # The prostate file's first name is cut down to "t", which names no probe.
    return _table(frame, labels, ["" if name == "t" else name for name in frame.columns])


def _r_samples_in_rows(content: bytes) -> Table:
    (frame,) = _r_objects(content).values()
    data = np.asarray(frame)
    return _table(data[:, :-1], data[:, -1])


def _r_samples_in_columns(content: bytes) -> Table:
    (matrix,) = _r_objects(content).values()
    data = np.asarray(matrix)
    return _table(data[:-1].T, data[-1])


def _r_golub(content: bytes) -> Table:
    study = _r_objects(content)["golub"]
    return _table(study["x"], study["y"], study["x"].coords["dim_1"].values)


def _elvira(content: bytes) -> Table:
    header, cases = re.split(r"cases\s*=\s*\(", content.decode("ascii"))
    genes = re.findall(r"node\s+(\S+?)\s*\(continuous\)", header)
    rows = [case.replace(",", " ").split() for case in re.findall(r"\[([^\]]*)\]", cases)]
    return _table([row[1:] for row in rows], [row[0].strip('"') for row in rows], genes)


READERS: dict[str, Callable[[bytes], Table]] = {
    "npz": _npz,
    "mat_label_first": _mat_label_first,
    "mat_x_y": _mat_x_y,
    "arff": _arff,
    "arff_numbered": _arff_numbered,
    "c45": _c45,
    "csv": _csv,
    "labels_as_header": _labels_as_header,
    "orange_tab": _orange_tab,
    "r_samples_in_rows": _r_samples_in_rows,
    "r_samples_in_columns": _r_samples_in_columns,
    "r_golub": _r_golub,
    "elvira": _elvira,
}
