"""`arrayaudit verify`, on copies of one small run."""

import gzip
import json
import re
import shutil

import pytest
from sklearn.neighbors import NearestCentroid

from arrayaudit import paths
from arrayaudit.cli import main
from arrayaudit.errors import ArrayAuditError
from arrayaudit.evaluation import identity
from arrayaudit.verification import inspection
from arrayaudit.verification.agreement import agreement
from arrayaudit.verification.reference import make_reference

EXPERIMENT = """
from sklearn.neighbors import NearestCentroid
from arrayaudit.datasets import load_datasets
from arrayaudit.evaluation import evaluate, stratified_folds
from arrayaudit.reporting import Report
data = load_datasets(datasets)
report = Report("1_first", data)
fits = evaluate(data, {"centroids": NearestCentroid()}, stratified_folds(3, sizes[0]))
report.table("accuracy", report.check_accuracy("gsp.accuracy", fits), "Accuracy.")
"""
TABLE, PREDICTIONS = "tables/1_first/accuracy.csv", "evidence/1_first/predictions.csv.gz"


@pytest.fixture(scope="module")
def original(tmp_path_factory, write_notebook):
    folder = tmp_path_factory.mktemp("verify")
    write_notebook(folder / "notebooks" / "1_first.ipynb", EXPERIMENT)
    (folder / "notebooks" / "profiles.toml").write_text(
        '[quick]\n[standard."1_first"]\nsizes = [2]'
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paths, "NOTEBOOKS", folder / "notebooks")
        assert main(["reproduce", "--profile=standard", "--jobs=1", f"--out={folder / 'run'}"]) == 0
    return folder


@pytest.fixture
def run(original, tmp_path, monkeypatch):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "notebooks")
    return paths.DEFAULT_RUN


@pytest.fixture
def verify(capsys):
    def command(*arguments):
        return main(["verify", *map(str, arguments)]), capsys.readouterr().out

    return command


def edit(path, pattern, new):
    text, count = re.subn(pattern, new, path.read_text(), count=1)
    assert count
    path.write_text(text)


def cover_up(run, file):
    """Mend the file's checksum too."""
    edit(run / "provenance.json", rf'(?<="{file}": ")\w+', paths.checksum(run / file))


def test_a_whole_run_passes_with_no_fit_and_no_data(run, verify, monkeypatch):
    monkeypatch.setattr(NearestCentroid, "fit", None)
    monkeypatch.setattr("arrayaudit.datasets.load.load_dataset", None)
    code, printed = verify(run)
    assert code == 0
    assert "6 stored folds" in printed
    assert "2 of 2 tables" in printed
    assert "Every stored fold came from today's code" in printed


@pytest.mark.parametrize("covered_up", [False, True])
def test_an_edited_cell_is_named(run, verify, covered_up):
    edit(run / TABLE, r"SRBCT,100,[\d.]+", "SRBCT,100,99.5")
    if covered_up:
        cover_up(run, TABLE)
    code, printed = verify(run)
    assert code == 1
    assert f"{TABLE}, line 2 (SRBCT), column 'leak-free' holds '99.5'" in printed


@pytest.mark.parametrize("ending", ["md", "tex"])
def test_an_edited_verdict_is_named(run, verify, ending):
    edit(run / f"tables/1_first/accuracy.{ending}", "not reproduced", "reproduced")
    code, printed = verify(run)
    assert code == 1
    assert re.search(rf"accuracy.{ending}, line \d+ reads .*SRBCT", printed)


def test_an_edited_prediction_in_a_fold_is_named(run, verify):
    path = next(run.glob("folds/*.json"))
    record = json.loads(path.read_text())
    record["predicted"][3] = "EWS" if record["predicted"][3] != "EWS" else "NB"
    path.write_text(json.dumps(record))
    code, printed = verify(run)
    assert code == 1
    assert f"folds/{path.name}, centroids on SRBCT (leak-free, repeat" in printed
    assert f", {record['test'][3]}), column 'predicted'" in printed


def test_an_edited_prediction_in_the_table_is_named_even_if_covered_up(run, verify):
    text = gzip.decompress((run / PREDICTIONS).read_bytes()).replace(b"EWS,EWS", b"EWS,NB", 1)
    (run / PREDICTIONS).write_bytes(gzip.compress(text))
    cover_up(run, PREDICTIONS)
    code, printed = verify(run)
    assert code == 1
    assert re.search(
        rf"{PREDICTIONS}, line \d+ \(1, SRBCT, centroids, .*'predicted' holds 'NB'", printed
    )


@pytest.mark.parametrize(
    "pattern", [TABLE, PREDICTIONS, "folds/*", "*/*/fits.csv", "*/*.ipynb", "index.html"]
)
def test_a_missing_file_is_named(run, verify, pattern):
    path = next(run.glob(pattern))
    path.unlink()
    code, printed = verify(run)
    assert code == 1
    assert re.search(rf"FAULT: {path.relative_to(run)}.* is missing", printed)


def test_a_folder_with_no_run_fails(run, verify):
    (run / "provenance.json").unlink()
    assert verify(run)[0] == verify()[0] == 1


def test_the_notebook_in_the_runs_folder_is_never_executed(run, verify):
    edit(run / "notebooks/1_first.ipynb", "data = load", "raise SystemExit; data = load")
    cover_up(run, "notebooks/1_first.ipynb")
    assert verify(run)[0] == 0


def test_older_code_is_reported_and_not_failed(run, verify, monkeypatch, write_notebook):
    monkeypatch.setattr(identity, "_version", lambda _: "99")
    write_notebook(paths.NOTEBOOKS / "1_first.ipynb", EXPERIMENT.replace("fits), ", "fits)[:1], "))
    code, printed = verify(run)
    assert code == 0
    assert "6 of the stored folds did not come from today's code. These differ: numpy" in printed
    assert "Today's code gives other tables for 1_first" in printed
    edit(run / TABLE, "SRBCT,100", "SRBCT,99")
    assert verify(run)[0] == 1


def test_the_reference_is_packed_and_a_run_is_compared_with_it(run, verify, monkeypatch):
    make_reference(run, paths.REFERENCE)
    assert [path.name for path in paths.REFERENCE.glob("folds/*")] == ["packed.jsonl.xz"]
    code, printed = verify()
    assert code == 0
    assert (
        "6 of its 6 folds have the settings of one in the reference. There, 166 of 166" in printed
    )

    def with_records(change):
        def check_folds(self, name):
            whole = checked(self, name)
            if self.run.path == paths.REFERENCE:
                self.records = {key: one | change(one) for key, one in self.records.items()}
            return whole

        monkeypatch.setattr(inspection.Inspection, "check_folds", check_folds)
        return verify(run)

    checked = inspection.Inspection.check_folds
    code, printed = with_records(lambda one: {"predicted": one["truth"]})
    assert code == 1
    assert "points from the reference, which is past the tolerance" in printed
    code, printed = with_records(lambda one: {"predicted": one["truth"], "seed": 1})
    assert code == 0
    assert "none was compared" in printed


def test_a_run_of_another_profile_is_no_reference(run):
    (paths.NOTEBOOKS / "profiles.toml").write_text('[standard."1_first"]\nsizes = [3]')
    with pytest.raises(ArrayAuditError, match="1_first has not been run with the standard"):
        make_reference(run, paths.REFERENCE)


def test_refitting(run, verify, monkeypatch):
    code, printed = verify(run, "--refit", 2, "--seed", 5)
    assert code == 0
    assert len(re.findall(r"Refitted centroids on SRBCT .*: (\d+) of \1 predictions", printed)) == 2
    monkeypatch.setattr(NearestCentroid, "predict", lambda self, X: self.classes_[[0] * len(X)])
    code, printed = verify(run, "--refit", 2, "--seed", 5)
    assert code == 1
    assert "FAULT: Refitted" in printed


@pytest.mark.parametrize(
    ("size", "lost", "within"),
    [(1000, 30, True), (1000, 31, False), (40, 10, True), (40, 11, False)],
)
def test_the_tolerance(size, lost, within):
    perfect = {"truth": [1] * size, "predicted": [1] * size}
    worse = perfect | {"predicted": [0] * lost + [1] * (size - lost)}
    assert agreement([(worse, perfect)]) == (size, size - lost, -100 * lost / size, within)
