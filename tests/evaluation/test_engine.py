import json
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import accuracy_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from threadpoolctl import threadpool_info, threadpool_limits

from arrayaudit import EnsembleNetClassifier, GSPSelector, paths
from arrayaudit.errors import ArrayAuditError
from arrayaudit.evaluation import (
    by_run,
    evaluate,
    identity,
    own_score,
    per_sample,
    stratified_folds,
    task,
)
from arrayaudit.evaluation.identity import identify
from arrayaudit.evaluation.metrics import gene_frequency, panel_overlap
from arrayaudit.methods.gsp.rivals import GASelector

METHODS = {"GSP": GSPSelector(max_evaluations=60).with_classifier(), "SVM": SVC()}
FOLDS = stratified_folds(3)
TIMES = ["seconds", "cpu_seconds", "checksum"]


@pytest.fixture
def fitted(monkeypatch):
    """The estimators that were really fitted, and not read from the store."""
    calls, fit_fold = [], task.fit_fold
    monkeypatch.setattr(task, "fit_fold", lambda *given: calls.append(given[0]) or fit_fold(*given))
    return calls


def stored():
    return sorted((paths.run_folder() / "folds").glob("*"))


def test_predictions_and_accuracy_agree_with_scikit_learn(toy):
    data, model = toy(shift=1.5), make_pipeline(SelectKBest(k=4), SVC())
    fits = evaluate({"toy": data}, {"top 4": model}, FOLDS)
    cv = [(split.train, split.test) for split in FOLDS.splits(data)]
    expected = cross_val_predict(model, data.X, data.y, cv=cv)
    assert per_sample(fits).sort_values("sample")["predicted"].tolist() == expected.tolist()
    assert by_run(fits)["accuracy"].item() == pytest.approx(100 * accuracy_score(data.y, expected))
    train = cv[0][0]
    chosen = model.fit(data.X.iloc[train], data.y[train])[0].get_feature_names_out()
    assert fits["genes"][0] == chosen.tolist()


def test_a_record_is_plain_json_with_what_an_audit_needs(toy):
    evaluate({"toy": toy()}, {"GSP": METHODS["GSP"]}, FOLDS)
    record = json.loads(stored()[0].read_text())
    assert record["format_version"] == 1
    assert record["key"] == stored()[0].stem
    assert len(record["test"]) == len(record["truth"]) == len(record["predicted"]) == 12
    assert [len(scores) for scores in record["scores"]] == [len(record["classes"])] * 12
    assert len(record["genes"]) == record["n_genes"] > 0
    assert {"seed", "seconds", "estimator", "code", "data_sha256"} <= set(record)


def test_a_rerun_computes_only_what_is_absent_cut_short_or_edited(toy, fitted):
    first = evaluate({"toy": toy()}, METHODS, FOLDS)
    stored()[0].write_bytes(stored()[0].read_bytes()[:100])
    stored()[1].unlink()
    stored()[2].write_text(stored()[2].read_text().replace('"predicted":["', '"predicted":["x'))
    second = evaluate({"toy": toy()}, METHODS, FOLDS)
    assert len(fitted) == 6 + 3
    pd.testing.assert_frame_equal(first.drop(columns=TIMES), second.drop(columns=TIMES))


def test_a_change_of_settings_values_or_labels_reruns_just_its_folds(toy, fitted):
    data = toy()
    evaluate({"toy": data}, METHODS, FOLDS)
    evaluate({"toy": data}, {"renamed": METHODS["GSP"], "SVM": SVC(C=2)}, FOLDS)
    assert len(fitted) == 6 + 3
    evaluate({"toy": replace(data, X=data.X + 1e-9)}, METHODS, FOLDS)
    evaluate({"toy": replace(data, y=data.y.str.upper())}, METHODS, FOLDS)
    assert len(fitted) == 9 + 12


@pytest.mark.parametrize(
    ("module", "edit", "changes"),
    [
        ("methods/gsp/operators.py", "EDITED = 1", [True, False]),
        ("methods/gsp/rivals/genetic.py", "EDITED = 1", [False, True]),
        ("methods/loo_kernel.py", "EDITED = 1", [True, True]),
        ("methods/loo_kernel.py", "# a comment", [False, False]),
        ("methods/panel/selection.py", "EDITED = 1", [False, False]),
        ("reporting/theme.py", "EDITED = 1", [False, False]),
    ],
)
def test_the_key_covers_the_code_that_a_method_runs(module, edit, changes, monkeypatch, tmp_path):
    methods = [GSPSelector().with_classifier(), GASelector().with_classifier()]
    before = [identity.identify(method) for method in methods]
    copy = shutil.copytree(
        identity.PACKAGE, tmp_path / "lib", ignore=shutil.ignore_patterns("__pycache__")
    )
    (copy / module).write_text((copy / module).read_text() + edit)
    monkeypatch.setattr(identity, "PACKAGE", copy)
    assert [identity.identify(m) != old for m, old in zip(methods, before, strict=True)] == changes


def test_the_key_covers_a_users_own_function():
    one, two = (identity.identify(SelectKBest(f)) for f in (lambda X, y: X[0], lambda X, y: X[1]))
    assert one != two


def test_one_and_two_workers_give_the_same_results(toy, monkeypatch, tmp_path):
    serial = evaluate({"toy": toy()}, METHODS, FOLDS)
    monkeypatch.setenv("ARRAYAUDIT_OUT", str(tmp_path / "parallel"))
    monkeypatch.setenv("ARRAYAUDIT_JOBS", "2")
    parallel = evaluate({"toy": toy()}, METHODS, FOLDS)
    pd.testing.assert_frame_equal(serial.drop(columns=TIMES), parallel.drop(columns=TIMES))


class CountsThreads(DummyClassifier):
    def fit_details(self):
        return {"threads": self.threads_}

    def fit(self, X, y):
        self.threads_ = max(pool["num_threads"] for pool in threadpool_info())
        return super().fit(X, y)


def test_a_fold_gets_one_thread(toy):
    with threadpool_limits(2):
        assert set(evaluate({"toy": toy()}, {"m": CountsThreads()}, FOLDS)["threads"]) == {1}


def test_a_failure_is_named_and_never_stored(toy):
    with pytest.raises(
        ArrayAuditError, match=r"broken on toy \(leak-free, repeat 0, fold \d\).*'C'"
    ):
        evaluate({"toy": toy()}, {"broken": SVC(C=-1)}, FOLDS)
    with pytest.raises(ArrayAuditError, match="Only a gene search has a score of its own"):
        evaluate({"toy": toy()}, {"guess": DummyClassifier()}, own_score(1))
    assert stored() == []


def test_a_record_from_a_newer_release_is_not_overwritten(toy):
    evaluate({"toy": toy()}, {"SVM": SVC()}, FOLDS)
    stored()[0].write_text('{"format_version": 2}')
    with pytest.raises(ArrayAuditError, match="newer arrayaudit"):
        evaluate({"toy": toy()}, {"SVM": SVC()}, FOLDS)


def test_stability_of_panels():
    panels = pd.Series([["a", "b"], ["a", "c"], ["a", "b"]])
    assert panel_overlap(panels) == pytest.approx((1 / 3 + 1 + 1 / 3) / 3)
    assert gene_frequency(panels).to_dict() == pytest.approx({"a": 1, "b": 2 / 3, "c": 1 / 3})


def test_a_keras_fold_records_its_device_and_is_keyed_by_its_back_end(toy, monkeypatch):
    model = EnsembleNetClassifier(n_resamples=2, hidden_units=7)  # a shape of this test's own
    fits = evaluate({"toy": toy()}, {"m": model}, stratified_folds(3))
    assert fits["device"].str.fullmatch("(tensorflow|jax), [CG]PU").all()
    assert 1 <= (fits["tracing_seconds"] > 0).sum() < 3
    assert (fits["tracing_seconds"] < fits["seconds"]).all()

    identities = []
    for backend in ("tensorflow", "jax"):
        monkeypatch.setenv("KERAS_BACKEND", backend)
        identities.append(identify(model))
    assert identities[0] != identities[1]
