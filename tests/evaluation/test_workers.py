import pytest

from arrayaudit.evaluation import workers


@pytest.mark.parametrize(
    ("driver", "uses_keras", "expected"),
    [
        ("echo 8000", True, 3),
        ("echo 900", True, 1),
        ("echo 80000", True, 16),
        ("echo 8000", False, 16),
        ("exit 9", True, 16),
        (None, True, 16),
    ],
)
def test_keras_workers_fit_on_the_card(driver, uses_keras, expected, tmp_path, monkeypatch):
    if driver:
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{driver}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(workers, "cpu_count", lambda: 16)
    monkeypatch.delenv("ARRAYAUDIT_JOBS")
    assert workers.worker_count(uses_keras) == expected
    monkeypatch.setenv("ARRAYAUDIT_JOBS", "5")
    assert workers.worker_count(uses_keras) == 5


def test_workers_fit_in_memory(monkeypatch):
    monkeypatch.setattr(workers, "cpu_count", lambda: 16)
    monkeypatch.delenv("ARRAYAUDIT_JOBS")
    free = workers.psutil.virtual_memory().available
    assert [workers.worker_count(False, int(free / share)) for share in (0.1, 3.5)] == [1, 3]
