"""The command, on small notebooks of its own."""

import json
import os
import sys

import nbconvert
import nbformat
import pytest

from arrayaudit import paths
from arrayaudit.cli import main
from arrayaudit.datasets import download
from arrayaudit.datasets.catalogue import pinned_file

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
def project(monkeypatch, tmp_path, write_notebook):
    """Write notebooks; with no data but the bundled sets."""
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "notebooks")
    monkeypatch.setattr(download, "DOWNLOADS", tmp_path / "downloads")
    monkeypatch.delenv("ARRAYAUDIT_DATA", raising=False)

    def write(name, *sources, **given):
        write_notebook(paths.NOTEBOOKS / f"{name}.ipynb", *sources, **given)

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
    project(
        "a/1_first", EXHIBITS, "import sys; print(sys.prefix[::-1], sizes, provisional is False)"
    )
    project(
        "0_earlier",
        "left_over = 1",
        "import warnings; warnings.warn(__import__('sys').prefix + '/x')",
        parameters="seed = 0",
    )
    project("3_later", "assert 'left_over' not in dir()", parameters="seed = 0")
    project("b/2_no_data", "1 / 0", parameters='datasets = ["DLBCL"]')

    assert run("--profile", "standard") == 0
    assert printed(out / "notebooks/a/1_first.ipynb") == f"{sys.prefix[::-1]} [2, 3] True\n"
    assert str(out) not in (out / "notebooks/a/1_first.ipynb").read_text()
    assert (out / "tables/a/1_first/table.csv").read_text().split() == ["size", "2", "3"]
    assert "A table." in (out / "tables/a/1_first/table.md").read_text()
    assert (out / "figures/a/1_first/figure.png").read_bytes().startswith(b"\x89PNG")
    assert (out / "figures/a/1_first/figure.pdf").read_bytes().startswith(b"%PDF")
    assert "tabular" in (out / "tables/a/1_first/table.tex").read_text()
    for file in out.rglob("*.*"):
        assert not any(
            str(folder).encode() in file.read_bytes()
            for folder in (sys.prefix, tmp_path, paths.ROOT)
        )
    made = json.loads((out / "provenance.json").read_text())["notebooks"]["a/1_first"]
    assert made["parameters"]["sizes"] == [2, 3]
    assert made["data"]["SRBCT"] == {"SRBCT.npz": pinned_file("SRBCT.npz").sha256}
    assert made["packages"]["nbconvert"] == nbconvert.__version__
    assert made["hardware"]["cores"] == os.cpu_count()
    assert {"commit", "dirty", "seeds", "started", "seconds"} <= set(made)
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
    (out / "folds").mkdir()
    project("a/1_first", EXHIBITS, source)
    assert run() == 1
    assert f"a/1_first failed in cell [4] ({source}): {cause}" in capsys.readouterr().err
    assert earlier.read_text() == "earlier"


def test_only_a_notebook_whose_inputs_or_outputs_changed_is_run_again(project, run, out, capsys):
    def rerun(*arguments):
        assert run(*arguments) == 0
        return [
            line.split()[1][:-1] for line in capsys.readouterr().out.splitlines() if "done" in line
        ]

    project("b/2_other", parameters="seed = 0")
    project("b/3_last", parameters="")
    assert rerun() == ["a/1_first", "b/2_other", "b/3_last"]
    assert rerun() == []
    (out / "notebooks/b/3_last.ipynb").write_text("cut sh")
    assert rerun("--set", "seed=1") == ["b/2_other", "b/3_last"]
    project("a/1_first", "1")
    (paths.NOTEBOOKS / "b/3_last.ipynb").unlink()
    assert rerun("--set", "seed=1") == ["a/1_first"]
    assert not (out / "notebooks/b/3_last.ipynb").exists()


def test_a_folder_of_other_files_or_the_reference_is_left_alone(project, run, out, capsys):
    out.mkdir()
    (out / "index.html").write_text("mine")
    assert run() == 1
    assert "holds files that are not a run's" in capsys.readouterr().err
    assert [path.name for path in out.iterdir()] == ["index.html"]
    assert run("--out", str(paths.REFERENCE)) == 1
    assert "Only `make reference`" in capsys.readouterr().err
