import os

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from arrayaudit import paths
from arrayaudit.datasets import Dataset, load_dataset
from arrayaudit.errors import CorruptDataError, DataUnavailableError
from arrayaudit.runner.kernel import XLA_CACHE

# Test processes take a file at a time, so the longest go first.
LONGEST = ["test_notebooks", "test_jax", "test_contract", "test_analyze", "test_stopping"]
PARAMETERS = 'datasets = ["SRBCT"]\nsizes = [1]\nprovisional = True'


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [*LONGEST, item.path.stem].index(item.path.stem))


@pytest.fixture(scope="session")
def write_notebook():
    def write(path, *sources, parameters=PARAMETERS):
        tagged = new_code_cell(parameters, metadata={"tags": ["parameters"]})
        kernel = {"name": "someone-elses", "display_name": "", "language": "python"}
        notebook = new_notebook(
            cells=[tagged, *map(new_code_cell, sources)], metadata={"kernelspec": kernel}
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, path)

    return write


@pytest.fixture(scope="session")
def common_folder(tmp_path_factory):
    """One folder for all the test processes of this run."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session", autouse=True)
def compile_once(common_folder):
    os.environ["TF_XLA_FLAGS"] = f"{XLA_CACHE}'{common_folder / 'compiled'}'"


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test reaches the network or the project's own reports."""
    monkeypatch.setenv("ARRAYAUDIT_OFFLINE", "1")
    monkeypatch.setenv("ARRAYAUDIT_OUT", str(tmp_path / "run"))
    monkeypatch.setenv("ARRAYAUDIT_JOBS", "1")
    monkeypatch.setattr(paths, "DEFAULT_RUN", tmp_path / "run")
    monkeypatch.setattr(paths, "REFERENCE", tmp_path / "reference")


@pytest.fixture
def real():
    """Load a real study, or skip the test where its files are not at hand."""

    def load(name):
        try:
            return load_dataset(name)
        except CorruptDataError:
            raise
        except DataUnavailableError as error:
            pytest.skip(str(error))

    return load


@pytest.fixture
def toy():
    """Make a small data set in which the first gene per class is raised in that class."""

    def make(samples=36, genes=40, classes=3, shift=3.0, seed=0):
        codes = np.arange(samples) % classes
        values = np.random.default_rng(seed).normal(size=(samples, genes))
        values[np.arange(samples), codes] += shift
        labels = pd.Series([f"class {code}" for code in codes])
        return Dataset("toy", pd.DataFrame(values).add_prefix("g"), labels)

    return make
