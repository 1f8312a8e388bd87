"""The commands, from start to end, with all the cores."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

# What a user would write instead: the same folds and controls, with scikit-learn's RFE. No report.
SCRIPT = """
import sys, pandas as pd
from sklearn.feature_selection import RFE
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
X, y = pd.read_csv(sys.argv[1], index_col=0).T.to_numpy(), pd.read_csv(sys.argv[2])["class"]
cv = RepeatedStratifiedKFold(n_splits=5, n_repeats=min(max(400 // len(y), 1), 10))
rfe = make_pipeline(StandardScaler(), RFE(SVC(kernel="linear"), n_features_to_select=20, step=0.1))
ridge = make_pipeline(StandardScaler(), RidgeClassifierCV())
for model, labels in [(rfe, y), (ridge, y), (rfe, y.sample(frac=1))]:
    cross_val_score(model, X, labels, cv=cv, n_jobs=-1)
rfe.fit(X, y)
"""
COMMAND = Path(sys.executable).with_name("arrayaudit")


def measure(*command):
    """Seconds, and the peak of its processes' memory in GB."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(one.memory_info().rss for one in family))
        time.sleep(0.02 if time.perf_counter() - started < 2 else 0.2)
    assert process.returncode == 0
    return {"seconds": round(time.perf_counter() - started, 2), "GB": round(peak / 1e9, 2)}


def test_help(show):
    assert show("Commands", {"--help": measure(COMMAND, "--help")})["seconds"].item() < 0.5


@pytest.mark.parametrize("shape", [(30, 500), (100, 20_000), (1000, 20_000)])
def test_analyze_and_predict(shape, made_up, show, tmp_path, monkeypatch):
    monkeypatch.delenv("ARRAYAUDIT_JOBS")
    (X, y), files = made_up(*shape), (tmp_path / "matrix.csv", tmp_path / "labels.csv")
    X.T.to_csv(files[0])
    y.to_csv(files[1])
    rows = {
        "analyze": measure(
            COMMAND, "analyze", files[0], "--labels", files[1], "--out", tmp_path / "out"
        ),
        "predict": measure(COMMAND, "predict", tmp_path / "out", files[0]),
    }
    if shape[0] <= 100:  # beyond that it takes many minutes
        rows["a scikit-learn script"] = measure(sys.executable, "-c", SCRIPT, *files)
    assert show(f"Commands on {shape}", rows)["seconds"]["analyze"] < 60


def test_verify(show):
    assert show("Commands", {"verify": measure(COMMAND, "verify")})["seconds"].item() < 60
