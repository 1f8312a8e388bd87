"""MATLAB and h5ad files."""

import math
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import whosmat

from arrayaudit.datasets.reading.cells import as_text
from arrayaudit.datasets.reading.files import check_bytes, check_cells
from arrayaudit.datasets.reading.table import GENE_HEADING, Axis, Table, is_id_heading, simple
from arrayaudit.errors import ArrayAuditError


def read_h5ad(path: Path, layer: str | None) -> Table:
    import anndata  # slow to import

    _check_hdf5(path)
    with warnings.catch_warnings(action="ignore"):  # of old layouts and repeated names
        study = anndata.read_h5ad(path)
    if layer and layer not in study.layers:
        raise ArrayAuditError(f"it has no layer {layer!r}; it has {list(study.layers)}")
    about = {
        str(name): _texts(column.astype(object).where(column.notna(), None))
        for name, column in study.obs.items()
    }
    samples, genes = Axis(_texts(study.obs_names), about), Axis(_texts(study.var_names))
    return Table(_dense(study.layers[layer] if layer else study.X), samples, genes, "", "columns")


def read_mat(path: Path, variable: str | None) -> Table:
    """The one matrix of numbers. Each vector as long as one of its sides describes that side."""
    import h5py
    from pymatreader import read_mat as read_variables

    if h5py.is_hdf5(path):
        _check_hdf5(path)
    else:
        check_cells(sum(math.prod(shape) for _, shape, _ in whosmat(path)))
    arrays = dict(_flattened(read_variables(path)))
    matrices = [name for name, a in arrays.items() if a.ndim == 2 and a.dtype.kind in "fiu"]
    if variable not in matrices and (variable or len(matrices) != 1):
        raise ArrayAuditError(
            f"its matrices are {matrices}. Name one in --sheet"
            if matrices
            else "it holds no matrix of numbers"
        )
    values = _dense(arrays[variable or matrices[0]])
    vectors = {name: _texts(array) for name, array in arrays.items() if array.ndim == 1}
    axes, genes_in = [], None
    for side, length in zip(["rows", "columns"], values.shape, strict=True):
        about = {name: texts for name, texts in vectors.items() if len(texts) == length}
        ids = next(filter(is_id_heading, about), None)
        if ids and GENE_HEADING.fullmatch(simple(ids)) and len(set(values.shape)) == 2:
            genes_in = side
        axes.append(Axis(about.pop(ids) if ids else None, about))
    if len(set(values.shape)) == 1 and any(axis.names for axis in axes):
        axes = [Axis(None, axis.about) for axis in axes]  # either side could own the names
    return Table(values, axes[0], axes[1], "", genes_in)


def _flattened(variables: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """A struct's fields go by their own names."""
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _flattened(value)
        elif sparse.issparse(value) or isinstance(value, np.ndarray):
            yield name, value
        elif isinstance(value, list) and all(np.isscalar(item) for item in value):
            yield name, np.array(value)


def _texts(values: Any) -> list[str]:
    return [as_text(value) for value in values.tolist()]


def _dense(matrix: Any) -> np.ndarray:
    if matrix is None:
        raise ArrayAuditError("it holds no matrix of numbers")
    check_cells(math.prod(matrix.shape))
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=float)


def _check_hdf5(path: Path) -> None:
    import h5py

    sizes: list[int] = []
    with h5py.File(path) as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
    check_bytes(sum(sizes))
