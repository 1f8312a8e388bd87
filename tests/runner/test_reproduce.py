"""The command, on small notebooks of its own."""

import json
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from arrayaudit import paths
from arrayaudit.cli import main
from arrayaudit.datasets import download

PARAMETERS = 'datasets = ["SRBCT"]\nsizes = [1]\nprovisional = True'
PROFILES = """
[quick]
[standard."a/1_first"]
datasets = ["SRBCT", "Colon", "DLBCL"]
sizes = [2, 3]
provisional = false
"""
EXHIBITS = """
import matplotlib.pyplot as plt, pandas as pd
from arrayaudit.reporting import Report
report = Report("a/1_first")
report.table("table", pd.DataFrame({"size": sizes}), "A table.")
report.figure("figure", plt.figure(), "A figure.")
"""


@pytest.fixture
def project(monkeypatch, tmp_path):
    """Write notebooks; with no data but the bundled sets."""
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "notebooks")
    monkeypatch.setattr(download, "DOWNLOADS", tmp_path / "downloads")
    monkeypatch.delenv("ARRAYAUDIT_DATA", raising=False)

    def write(name, *sources, parameters=PARAMETERS):
        cells = [
            new_code_cell(parameters, metadata={"tags": ["parameters"]}),
            *map(new_code_cell, sources),
        ]
        kernel = {"name": "someone-elses", "display_name": "", "language": "python"}
        path = paths.NOTEBOOKS / f"{name}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)

    write("a/1_first")
    (paths.NOTEBOOKS / "profiles.toml").write_text(PROFILES)
    return write


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(out):
    return lambda *arguments: main(["reproduce", "--out", str(out), *arguments])


def printed(path):
    return "".join(nbformat.read(path, as_version=4).cells[-1].outputs[0].text)


def test_a_run(project, run, out, capsys, monkeypatch, tmp_path):
    impostor = tmp_path / "jupyter" / "kernels" / "python3"
    impostor.mkdir(parents=True)
    (impostor / "kernel.json").write_text(json.dumps({"argv": ["false"], "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    project("a/1_first", EXHIBITS, "import sys; print(sys.prefix, sizes, provisional is False)")
    project("0_earlier", parameters="seed = 0")
    project("b/2_no_data", "1 / 0", parameters='datasets = ["DLBCL"]')

    assert run("--profile", "standard") == 0
    assert printed(out / "notebooks/a/1_first.ipynb") == f"{sys.prefix} [2, 3] True\n"
    assert str(out) not in (out / "notebooks/a/1_first.ipynb").read_text()
    assert (out / "tables/a/1_first/table.csv").read_text().split() == ["size", "2", "3"]
    assert "A table." in (out / "tables/a/1_first/table.md").read_text()
    assert (out / "figures/a/1_first/figure.png").read_bytes().startswith(b"\x89PNG")
    assert (out / "figures/a/1_first/figure.pdf").read_bytes().startswith(b"%PDF")
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[1] for line in lines[:2]] == ["0_earlier:", "a/1_first:"]
    assert lines[-2].startswith("Skipped: b/2_no_data")
    assert lines[-1].startswith("Not run: DLBCL")


def test_options_choose_notebooks_data_and_parameters(project, run, out):
    project("a/1_first", "print(datasets, sizes)")
    project("b/2_other", "1 / 0")
    assert run("--only", "a", "--datasets", "colon", "--set", "sizes=[7]") == 0
    assert printed(out / "notebooks/a/1_first.ipynb") == "['Colon'] [7]\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--profile", "slow"], "Unknown profile: 'slow'. Valid ones: quick, standard."),
        (["--only", "z"], "Valid ones: a, 1_first."),
        (["--set", "size=2"], "Valid ones: datasets, sizes, provisional."),
        (["--set", "sizes=2"], "sizes must be a value like [1]"),
        (["--datasets", "SRBCT,Liver"], "Unknown data set 'Liver'. Valid data sets: 11_Tumors,"),
        (["--datasets", "Golub"], "None of the chosen notebooks runs on Golub"),
        (["--datasets", "DLBCL"], "Not run: DLBCL"),
        (["--profile", "standard", "--strict"], "Not run: DLBCL"),
    ],
)
def test_a_bad_request_is_refused_before_anything_runs(
    project, run, out, capsys, arguments, message
):
    assert run(*arguments) == 1
    assert message in capsys.readouterr().err
    assert not out.exists()


def test_a_misspelt_parameter_in_a_profile_is_refused(project, run, capsys):
    (paths.NOTEBOOKS / "profiles.toml").write_text(PROFILES + "szies = [1]")
    assert run() == 1
    assert "Unknown parameter of a/1_first: 'szies'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero"),
        ("import os; os._exit(9)", "its kernel was killed"),
    ],
)
def test_a_failure_is_named_and_leaves_earlier_outputs(project, run, out, capsys, source, cause):
    earlier = out / "tables/a/1_first/table.csv"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("earlier")
    project("a/1_first", EXHIBITS, source)
    assert run() == 1
    assert f"a/1_first failed in cell [4] ({source}): {cause}" in capsys.readouterr().err
    assert earlier.read_text() == "earlier"
