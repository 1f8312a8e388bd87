from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from arrayaudit.datasets import Dataset
from arrayaudit.datasets.faults import find_faults


def study(seed, logged=False):
    rng = np.random.default_rng(seed)
    logs = rng.normal(8, 2, 300) + rng.normal(0, 0.5, (40, 300))
    return Dataset("made", pd.DataFrame(logs if logged else 2**logs), pd.Series(["a", "b"] * 20))


def found(data):
    return dict(find_faults(data).to_numpy())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("logged", [False, True])
def test_a_sound_study_has_no_fault_and_each_planted_one_is_found(seed, logged):
    data = study(seed, logged)
    assert found(data) == {}
    X = data.X
    X.iloc[1::2] = X.iloc[1::2] + 1.5 if logged else 3 * X.iloc[1::2]
    X.iloc[4] = np.random.default_rng(seed).permutation(X.iloc[4])
    X[299] = X[0]
    X.iloc[8] = 1.01 * X.iloc[2]
    X.iloc[[10, 12], 5] = np.nan
    y = data.y.where(data.y.index < 38, "rare")
    faults = found(Dataset("made", X, y))
    assert (
        faults.pop("duplicate samples") == "samples 2, 8 are one profile, a factor of 1.010 apart"
    )
    assert faults.pop("unlike the others").startswith("samples 4 correlate")
    assert faults.pop("missing values").startswith("2 cells")
    assert faults.pop("duplicate genes").endswith("1 (299)")
    assert "rare has 2" in faults.pop("small classes")
    assert list(faults) == ["brightness goes with class"]


def test_a_brighter_test_set():
    data = study(0)
    data.X.iloc[30:] *= 4
    assert list(found(replace(data, test=np.arange(40) >= 30))) == ["brightness goes with split"]


@pytest.mark.parametrize(("genes", "spread"), [(2, 1), (3, 1), (200, 1e5)])
def test_samples_that_correlate_for_other_reasons_are_no_copies(genes, spread):
    rng = np.random.default_rng(0)
    X = spread * rng.random(genes) + rng.normal(size=(50, genes))
    X[9] = X[0]
    assert len(set(Dataset("made", pd.DataFrame(X), pd.Series(["a"] * 50)).profile_ids)) == 49


@pytest.mark.parametrize(
    ("name", "check", "finding"),
    [
        ("Leukemia2", "unlike the others", "67, 68, 69, 70, 71 correlate"),
        ("11_Tumors", "duplicate samples", "112, 159 are equal"),
        ("SRBCT", "duplicate samples", "9, 72 are one profile, a factor of 1.008"),
        ("Brain_Tumor2", "brightness goes with class", "median classic"),
        ("Singh", "brightness goes with split", "median test sample"),
        ("Alizadeh", "missing values", "5,978 cells"),
        ("Colon", "duplicate genes", "one: 9 "),
        ("9_Tumors", "small classes", "prostate has 2 samples; the largest has 9"),
    ],
)
def test_the_known_faults_are_found(real, name, check, finding):
    faults = found(real(name))
    assert list(faults) == [check]
    assert finding in faults[check]
