import hashlib
import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from scipy.io import savemat

from arrayaudit.datasets import catalogue, download, load, load_dataset, load_datasets
from arrayaudit.datasets.catalogue import PinnedFile
from arrayaudit.errors import ArrayAuditError, CorruptDataError, DataUnavailableError


@pytest.fixture
def no_data(monkeypatch, tmp_path):
    monkeypatch.setenv("ARRAYAUDIT_DATA", str(tmp_path))
    monkeypatch.setattr(download, "DOWNLOADS", tmp_path / "downloads")


@pytest.fixture
def stand_in(monkeypatch, tmp_path, no_data):
    """Swap a study's file for a small one of the same layout."""

    def install(name, content, **changes):
        entry = replace(catalogue.study(name), **changes)
        file = entry.parts[0].partition(":")[0]
        (tmp_path / file).write_bytes(content)
        pinned = PinnedFile(file, sha256=hashlib.sha256(content).hexdigest())
        monkeypatch.setattr(load, "study", lambda _: entry)
        monkeypatch.setattr(load, "pinned_file", {file: pinned, **REAL_FILES}.get)

    return install


REAL_FILES = {"golub.RData": catalogue.pinned_file("golub.RData")}


def label_first_mat(codes, genes):
    content = io.BytesIO()
    savemat(content, {"data": np.column_stack([codes, np.ones((len(codes), genes))])})
    return content.getvalue()


def test_the_catalogue_pins_every_file_of_17_sets_and_the_filtered_lung_set():
    assert len(catalogue.expand(["GEMS"])) == 10
    assert len(catalogue.expand(["kent ridge"])) == 7
    assert len(catalogue.studies()) == 18
    for entry in catalogue.studies().values():
        for part in [*entry.parts, *([entry.probes["file"]] if entry.probes else [])]:
            file = catalogue.pinned_file(part.partition(":")[0])
            assert file.sha256 or file.git_blob_sha1
            assert file.urls and all(url.startswith("https://") for url in file.urls)


def test_the_bundled_sets_need_no_folder_and_no_network(no_data):
    srbct, colon = load_dataset("SRBCT"), load_dataset("colon")
    assert srbct.X.shape == (83, 2308)
    assert srbct.test is None
    assert colon.y.value_counts().to_dict() == {"tumour": 40, "normal": 22}
    assert colon.X.columns.is_unique


@pytest.mark.parametrize("name", ["SRBCT", "Colon"])
def test_a_bundled_set_equals_the_file_that_the_paper_used(name, real, monkeypatch):
    bundled = load_dataset(name)
    monkeypatch.setattr(load, "study", lambda _: replace(catalogue.study(name), bundled=None))
    original = real(name)
    np.testing.assert_array_equal(bundled.X, original.X)
    assert bundled.y.tolist() == original.y.tolist()


@pytest.mark.parametrize("name", catalogue.studies())
def test_each_study_loads(name, real):
    dataset = real(name)
    assert dataset.X.columns.is_unique
    assert dataset.X.isna().to_numpy().sum() == (5978 if name == "Alizadeh" else 0)
    assert (dataset.test is not None) == (name in ["Golub", "Gordon", "Singh", "Armstrong"])
    copies = np.flatnonzero(np.bincount(dataset.profile_ids)[dataset.profile_ids] > 1).tolist()
    assert copies == {"11_Tumors": [112, 159], "SRBCT": [9, 72]}.get(name, [])


@pytest.mark.parametrize(
    ("name", "column", "probe"),
    [("Golub", 4847, "X95735_at"), ("Singh", 6185, "37639_at"), ("Gordon", 1, "1000_at")],
)
def test_probe_names_land_on_their_known_columns(name, column, probe, real):
    assert real(name).X.columns[column - 1] == probe


def test_lung_cancer_classes_are_recognised_by_size(stand_in):
    codes = np.repeat([4, 0, 3, 1, 2], [139, 17, 6, 21, 20])
    stand_in("Lung_Cancer", label_first_mat(codes, 3), genes=3)
    names = load_dataset("Lung_Cancer").y.groupby(codes).first().tolist()
    assert names == ["normal", "squamous", "carcinoid", "small cell", "adenocarcinoma"]


def test_the_ovarian_layout(stand_in):
    text = """data-base ovarian {
        node MZ-7.8E-05 (continuous) { min = 0; }
        node MZ2.2 (continuous) { min = 0; }
        node Class (finite-states) { states = (Cancer Normal); }
        relation { memory = true; cases = (
        [ Cancer, 0.5, 1e-2 ]
        [Normal,0.25,
         1]
        [ Cancer, 0, 0.75 ]
        ); } }"""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("ovarian_61902.dbc", text)
        archive.writestr("ovarian_61902.x", b"\xac\xed")
    classes = [("Normal", "normal", 1), ("Cancer", "cancer", 2)]
    stand_in("Petricoin", content.getvalue(), genes=2, classes=classes)
    dataset = load_dataset("Petricoin")
    assert dataset.X.to_dict("list") == {"MZ-7.8E-05": [0.5, 0.25, 0], "MZ2.2": [0.01, 1, 0.75]}
    assert dataset.y.tolist() == ["cancer", "normal", "cancer"]


@pytest.mark.parametrize(
    ("sizes", "genes", "fault"), [([38, 9, 25], 4, "shape"), ([37, 10, 25], 3, "class sizes")]
)
def test_a_file_of_the_wrong_shape_or_classes_is_refused(stand_in, sizes, genes, fault):
    stand_in("Leukemia1", label_first_mat(np.repeat([0, 1, 2], sizes), genes), genes=3)
    with pytest.raises(CorruptDataError, match=f"Leukemia1.mat has {fault}"):
        load_dataset("Leukemia1")


def test_without_its_probe_file_a_set_loads_and_says_so(stand_in):
    stand_in("Leukemia1", label_first_mat(np.repeat([0, 1, 2], [38, 9, 25]), 2), genes=2)
    with pytest.warns(UserWarning, match="golub.RData"):
        assert load_dataset("Leukemia1").X.columns.tolist() == ["gene#1", "gene#2"]


def test_a_corrupt_or_absent_set_is_named_and_the_rest_load(no_data, tmp_path):
    (tmp_path / "DLBCL.mat").write_bytes(b"not a matrix")
    data = load_datasets(["DLBCL", "SRBCT", "9_Tumors"])
    assert list(data) == ["SRBCT"]
    assert "DLBCL.mat in the ARRAYAUDIT_DATA folder fails its checksum" in data.missing["DLBCL"]
    assert "9_Tumors.mat" in data.missing["9_Tumors"]
    with pytest.raises(DataUnavailableError, match="No data set could be loaded"):
        load_datasets(["9_Tumors"])


def test_an_unknown_name_lists_the_valid_ones():
    with pytest.raises(ArrayAuditError, match=r"'Ovary'.*SRBCT.*Petricoin"):
        load_dataset("Ovary")
