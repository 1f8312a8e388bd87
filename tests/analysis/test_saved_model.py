import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from arrayaudit import EnsembleNetClassifier, GSPSelector, PanelClassifier
from arrayaudit.analysis.counts import are_counts, at_one_depth
from arrayaudit.analysis.saved_model import SavedModel
from arrayaudit.cli import main
from arrayaudit.errors import ArrayAuditError

VERSION_1 = Path(__file__).with_name("version_1")


def study(samples, seed, classes=3, genes=300):
    rng, codes = np.random.default_rng(seed), np.arange(samples) % classes
    logs = np.random.default_rng(99).normal(7, 2, genes) + rng.normal(0, 0.5, (samples, genes))
    logs[:, : 4 * classes] += 2 * (np.arange(4 * classes) // 4 == codes[:, None])
    return pd.DataFrame(2**logs).add_prefix("g").rename(index="s{}".format), np.array(list("abc"))[
        codes
    ]


@pytest.fixture(scope="module")
def panel():
    X, y = study(45, 0)
    return SavedModel.of("panel", PanelClassifier(max_genes=10, random_state=0).fit(X, y), X)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("method", "model"),
    [
        ("panel", PanelClassifier(max_genes=3)),
        ("panel", PanelClassifier(max_genes=None)),
        ("gsp", GSPSelector(max_evaluations=100, random_state=0).with_classifier()),
        ("ensemble", EnsembleNetClassifier(n_resamples=3)),
    ],
)
def test_a_saved_model_predicts_as_the_fitted_one_does(method, model, classes, tmp_path):
    (X, y), (new, _) = study(30, 0, classes), study(40, 1, classes)
    new = (new * np.random.default_rng(0).lognormal(0, 1, new.shape)).mask(new < 40)
    SavedModel.of(method, model.fit(X, y), X).save(tmp_path)
    calls, _ = SavedModel.load(tmp_path).predict(new.iloc[:, ::-1])
    assert calls["predicted"].tolist() == model.predict(new).tolist()
    if method != "gsp":
        np.testing.assert_allclose(
            calls.filter(like="probability"), model.predict_proba(new), atol=1e-6
        )


@pytest.mark.parametrize("method", ["panel", "gsp", "ensemble", "mgan_fb"])
def test_a_model_of_format_version_1_still_predicts_as_it_did(method):
    """expected.csv holds the calls of the fitted estimator that was saved."""
    calls, _ = SavedModel.load(VERSION_1 / method).predict(pd.read_csv(VERSION_1 / "samples.csv"))
    expected = pd.read_csv(VERSION_1 / method / "expected.csv")
    pd.testing.assert_frame_equal(calls[expected.columns], expected, atol=1e-4, check_names=False)


def test_genes_are_matched_by_name_and_missing_ones_are_named(panel):
    new, _ = study(9, 1)
    expected, notes = panel.predict(new)
    assert notes == []
    for given in [new[panel.used], new.rename(columns=str.upper).assign(extra="text")]:
        pd.testing.assert_frame_equal(panel.predict(given)[0], expected)
    assert "it reads: s3." in panel.predict(new.drop("s3").reindex(new.index))[1][0]
    with pytest.raises(ArrayAuditError, match="several columns: g0"):
        panel.predict(pd.concat([new, new["g0"]], axis=1))
    fewer = new.drop(columns=panel.used[2])
    with pytest.raises(
        ArrayAuditError, match=f"1 of the model's 10 genes are missing: {panel.used[2]}. --allow"
    ):
        panel.predict(fewer)
    calls, notes = panel.predict(fewer, allow_missing=True)
    assert panel.used[2] in notes[0]
    assert set(calls["values filled in"]) == {1}
    with pytest.raises(ArrayAuditError, match="The matrix has names such as xg0"):
        panel.predict(new.add_prefix("x"), allow_missing=True)


@pytest.mark.parametrize("panel_only", [False, True])
@pytest.mark.parametrize(
    "change", [np.log2, lambda X: 12 * X, lambda X: X / 5, lambda X: (X - X.mean()) / X.std()]
)
def test_another_scale_is_said(panel, change, panel_only):
    new = study(60, 1)[0][panel.used if panel_only else panel.genes]
    assert not panel.predict(new)[0]["on another scale"].any()
    calls, notes = panel.predict(change(new))
    # A few markers vary widely by class, so they can hide a change in some of the samples.
    assert calls["on another scale"].mean() >= (0.75 if panel_only else 1)
    assert "of 60 samples are on another scale" in notes[0]


def test_counts_are_brought_to_one_depth():
    rng, (X, y), (new, truth) = np.random.default_rng(0), study(45, 0), study(30, 1)
    counts = pd.DataFrame(
        rng.poisson(X / 10 * rng.uniform(0.5, 2, (45, 1))), X.index, X.columns, float
    )
    assert are_counts(counts)
    assert not any([are_counts(X), are_counts(counts + 10), are_counts(counts, "no")])
    logs = at_one_depth(counts)
    model = PanelClassifier().fit(logs, y)
    saved = SavedModel.of("panel", model, logs, counts)
    np.testing.assert_allclose(
        saved.predict(counts)[0].filter(like="prob"), model.predict_proba(logs)
    )
    calls, notes = saved.predict((3 * new).round())
    assert (calls["predicted"].tolist(), notes) == (truth.tolist(), [])
    assert "sequencing depth" in saved.predict(counts[saved.used])[1][0]
    with pytest.raises(ArrayAuditError, match="they look logged"):
        saved.predict(logs)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a pickle was run",)


def test_loading_runs_no_code_and_names_damage(panel, tmp_path):
    def fails(message):
        with pytest.raises(ArrayAuditError, match=message):
            SavedModel.load(tmp_path)

    fails("has no model.json")
    panel.save(tmp_path)
    about = json.loads((tmp_path / "model.json").read_text())
    np.savez(tmp_path / "model.npz", weights=np.array([Trap()]))
    fails("fails its checksum")
    about["arrays_sha256"] = hashlib.sha256((tmp_path / "model.npz").read_bytes()).hexdigest()
    (tmp_path / "model.json").write_text(json.dumps(about))
    fails("damaged: Object arrays cannot be loaded")
    (tmp_path / "model.json").write_text('{"format_version": 2}')
    fails("from a newer arrayaudit")


def test_the_command(panel, tmp_path, capsys):
    new, truth = study(10, 1)
    panel.save(tmp_path)
    new[panel.used].T.to_csv(matrix := tmp_path / "new.csv")  # square, so only names tell the way
    assert main(["predict", str(tmp_path), str(matrix)]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split(",")[:2] for line in lines[1:]] == [
        [*pair] for pair in zip(new.index, truth, strict=True)
    ]
    to_file = ["predict", str(tmp_path), str(matrix), "--out", str(tmp_path / "calls.csv")]
    assert [main(to_file), main(to_file), main([*to_file, "--overwrite"])] == [0, 1, 0]
    assert (tmp_path / "calls.csv").read_text().splitlines() == lines
