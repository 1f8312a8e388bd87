"""`arrayaudit analyze`, and the checks behind it."""

import json
from dataclasses import replace

import nbformat
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbclient import NotebookClient

from arrayaudit import paths
from arrayaudit.analysis.method_choice import METHODS, choose, leading_genes
from arrayaudit.analysis.requirements import check_study, independent_part, read_test_set
from arrayaudit.cli import main
from arrayaudit.errors import ArrayAuditError

GENES = ["=cmd()", "<script>alert(1)</script>", r"$\bad{x$"]
CLASSES = {"class 0": "<img src=x>", "class 1": "@sum|[a](b)", "class 2": "_$c"}


def table(out, name):
    return pd.read_csv(out / "tables" / f"{name}.csv", index_col=0)


def test_a_whole_analysis_with_awkward_names(toy, tmp_path, capsys):
    folder = tmp_path / "a {b} \"c'"
    folder.mkdir()
    out, files = folder / "out", [folder / '<b>x"); y = {z}.csv', folder / "test.csv"]
    for seed, path in enumerate(files):
        data = toy(45, 60, shift=5, seed=seed)
        patients = [f"p{20 * seed + row // 2}" for row in range(45)]  # p20 to p22 are in both
        frame = data.X.rename(columns=dict(zip(data.X, GENES, strict=False)))
        frame.assign(kind=data.y.map(CLASSES), who=patients).rename(index="=s{}".format).to_csv(
            path
        )
    out.mkdir()
    (out / "mine.txt").write_text("mine")
    command = [
        "analyze",
        str(files[0]),
        "--labels=kind",
        f"--out={out}",
        "--max-genes=4",
        "--groups=who",
        f"--test={files[1]}",
    ]
    assert main(command) == 1
    assert "is not empty" in capsys.readouterr().err
    assert main([*command, "--overwrite"]) == 0
    assert "Read 45 samples x 60 genes, in 3 classes." in capsys.readouterr().out

    assert (out / "mine.txt").read_text() == "mine"
    accuracy = table(out, "accuracy")["accuracy"]
    assert accuracy["Panel"] > 90
    assert accuracy["Panel, on shuffled labels"] < 50
    panel = table(out, "panel")["selection frequency (%)"]
    assert len(panel) == 4
    assert panel[[f"'{GENES[0]}", *GENES[1:]]].tolist() == [100] * 3
    assert table(out, "confusion").sum(axis=1).round().tolist() == [15] * 3
    calls = table(out, "predictions")
    assert (
        calls.groupby([calls.index.str[3:].astype(int) // 2, "repeat"])["fold"].nunique().max() == 1
    )
    assert table(out, "test_accuracy")["samples"].item() == 39

    page = BeautifulSoup((out / "report.html").read_text(), "html.parser")
    assert not page.find_all(["script", "a", "b"])
    assert [image["src"][:15] for image in page.find_all("img")] == ["data:image/png;"] * 2
    for name in [*GENES, *CLASSES.values(), files[0].name]:
        assert name in page.get_text()
    for file in out.rglob("*.*"):
        assert str(tmp_path).encode() not in file.read_bytes()
    assert (
        json.loads((out / "provenance.json").read_text())["parameters"]["matrix"] == files[0].name
    )

    assert main(["predict", str(out), str(files[1])]) == 0
    assert capsys.readouterr().out.splitlines()[1].startswith("'=s0,<img src=x>,")


def test_a_refusal_is_one_line_and_leaves_nothing(toy, tmp_path, capsys):
    toy().X.assign(kind="tumour").to_csv(path := tmp_path / "a.csv")
    assert main(["analyze", str(path), "--labels", "kind", "--out", str(tmp_path / "out")]) == 1
    assert (
        capsys.readouterr().err
        == "arrayaudit: a.csv: every sample is of one class, tumour. At least two are needed.\n"
    )
    assert list(tmp_path.iterdir()) == [path]


def test_the_notebook_runs_by_hand_with_one_cell_changed(toy, tmp_path):
    data = toy(20, 30, classes=2)
    data.X.assign(kind=data.y).to_csv(tmp_path / "a.csv")
    notebook = nbformat.read(paths.NOTEBOOKS / "your_data.ipynb", as_version=4)
    (cell,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    cell.source += '\nmatrix, labels, method = "a.csv", "kind", "gsp"'
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert (
        "g0" in table(tmp_path / "analysis", "panel").index
        or "g1" in table(tmp_path / "analysis", "panel").index
    )
    assert json.loads((tmp_path / "analysis" / "model.json").read_text())["method"] == "gsp"
    assert not paths.run_folder().exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.rows(np.arange(36) < 9), "9 samples are too few"),
        (lambda d: replace(d, y=pd.Series(np.arange(36) / 7)), "may be ids or measurements"),
        (
            lambda d: replace(d, y=d.y.where(d.y.index > 0, "typo")),
            "class typo has only one distinct sample",
        ),
        (lambda d: replace(d, groups=d.y), "has only one group"),
        (lambda d: replace(d, X=0 * d.X), "no gene differs"),
        (lambda d: replace(d, y=pd.concat([d.y] * 30)), "1,080 samples; GSP's limit is 1,000"),
    ],
)
def test_a_study_that_allows_no_estimate(toy, change, message):
    with pytest.raises(ArrayAuditError, match=message):
        check_study(change(toy()), METHODS["gsp"])


@pytest.mark.parametrize(
    ("method", "genes", "message"),
    [
        ("svm", None, "Valid ones: panel, gsp"),
        ("ensemble", 5, "uses every gene"),
        ("panel", 5000, "from 1 to 1,000"),
    ],
)
def test_a_bad_choice(method, genes, message):
    with pytest.raises(ArrayAuditError, match=message):
        choose(method, genes)


@pytest.mark.parametrize(
    ("method", "genes"), [("panel", 3), ("panel", "all"), ("ensemble", None), ("mgan_fb", None)]
)
def test_each_method_has_leading_genes(toy, method, genes):
    data, (_, model) = toy(genes=200), choose(method, genes)
    if method != "mgan_fb":  # its leading genes come from the data alone
        model.set_params(random_state=0).fit(data.X, data.y)
    assert {"g0", "g1", "g2"} <= set(leading_genes(model, data)[0])


def test_a_test_set_loses_its_copies_of_training_samples(toy):
    training, test = toy(), toy(seed=1)
    test.X.iloc[4] = training.X.iloc[9]
    kept = independent_part(
        replace(test, X=test.X.rename(columns=str.upper), y=test.y.str.upper()), training
    )
    assert kept.y.to_dict() == test.y.drop(4).to_dict()
    with pytest.raises(ArrayAuditError, match="every sample is a training sample"):
        independent_part(training, training)


def test_a_test_set_may_lack_an_option_but_not_some_of_its_groups(toy, tmp_path):
    test, path = toy(seed=1), tmp_path / "test.csv"
    test.X.assign(kind=test.y).to_csv(path)
    assert (
        "no groups" in read_test_set(path, None, "kind", "who", {"ignore": ["x"]}, toy()).notes[-1]
    )
    test.X.assign(kind=test.y, who=["", *"p" * 35]).to_csv(path)
    with pytest.raises(ArrayAuditError, match="have no group: 0"):
        read_test_set(path, None, "kind", "who", {}, toy())


def test_training_labels_are_not_used_for_test_samples_of_the_same_names(toy, tmp_path):
    named = "s{}".format
    toy(seed=1).X.rename(index=named).to_csv(tmp_path / "test.csv")
    training = replace(toy(), y=toy().y.rename(index=named))
    training.y.to_csv(tmp_path / "labels.csv")
    with pytest.raises(ArrayAuditError, match="Give --test-labels"):
        read_test_set(tmp_path / "test.csv", None, tmp_path / "labels.csv", None, {}, training)


def test_a_bare_list_of_training_labels_is_not_used_for_the_test_set(toy, tmp_path):
    toy(seed=1).X.to_csv(tmp_path / "test.csv")
    toy().y.rename("class").to_csv(tmp_path / "labels.txt", index=False)
    with pytest.raises(ArrayAuditError, match="Give --test-labels"):
        read_test_set(tmp_path / "test.csv", None, tmp_path / "labels.txt", None, {}, toy())
