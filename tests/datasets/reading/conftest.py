import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def made():
    """Make samples x genes, and their labels."""

    def make(seed=0, samples=8, genes=12, counts=False):
        rng = np.random.default_rng(seed)
        values = rng.lognormal(5, 2, (samples, genes)).round(0 if counts else 2)
        ids = [f"S-{number}" for number in rng.permutation(samples)]
        X = pd.DataFrame(values, ids, [f"G{number}" for number in range(genes)])
        return X, pd.Series(
            rng.permutation(np.resize(["tumour", "normal"], samples)), ids, name="class"
        )

    return make


@pytest.fixture
def write(tmp_path):
    def to_file(content, name="matrix.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return to_file


@pytest.fixture
def same():
    def check(data, X, y=None, names=True):
        np.testing.assert_allclose(data.X.to_numpy(), X.to_numpy(), rtol=1e-6)
        assert not names or data.X.columns.tolist() == X.columns.tolist()
        assert y is None or data.y.tolist() == y.tolist()

    return check
