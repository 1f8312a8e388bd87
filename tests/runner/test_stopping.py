"""Kills, full disks and runs at the same time, with the command in a process of its own."""

import errno
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from arrayaudit import paths
from arrayaudit.cli import main

COMMAND = """
import pathlib, signal, sys
from arrayaudit import cli, paths
signal.signal(signal.SIGINT, signal.default_int_handler)
paths.NOTEBOOKS = pathlib.Path(sys.argv[1])
sys.exit(cli.main(["reproduce", "--jobs", "2", "--out", sys.argv[2]]))
"""
EXPERIMENT = """
from sklearn.ensemble import ExtraTreesClassifier
from arrayaudit.datasets import load_datasets
from arrayaudit.evaluation import by_run, evaluate, stratified_folds
from arrayaudit.reporting import Report
data = load_datasets(datasets)
fits = evaluate(data, {"m": ExtraTreesClassifier(25)}, stratified_folds(5, 8))
Report("1_first", data).table("accuracy", by_run(fits)[["repeat", "accuracy"]], "")
"""
TABLE, FOLDS = "tables/1_first/accuracy.csv", 40


@pytest.fixture(scope="module")
def project(tmp_path_factory, write_notebook):
    folder = tmp_path_factory.mktemp("notebooks")
    write_notebook(folder / "1_first.ipynb", EXPERIMENT)
    (folder / "profiles.toml").write_text("[quick]")
    return folder


def start(project, out):
    command = [sys.executable, "-c", COMMAND, project, out]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def folds(out):
    return {path.name: path.read_bytes() for path in out.glob("folds/*.json")}


def files(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture(scope="module")
def whole(project, tmp_path_factory):
    """The folder that two runs at once have written, and what each of them printed."""
    out = tmp_path_factory.mktemp("out")
    runs = [start(project, out) for _ in range(2)]
    printed = [run.communicate(timeout=200)[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], printed
    return out, printed


@pytest.fixture
def in_project(project, monkeypatch):
    monkeypatch.setattr(paths, "NOTEBOOKS", project)


def test_of_two_runs_at_once_one_waits_and_finds_the_work_done(whole, in_project):
    out, printed = whole
    assert sorted(("Waiting" in text, "unchanged" in text) for text in printed) == [(0, 0), (1, 1)]
    assert len(folds(out)) == FOLDS
    assert main(["verify", str(out)]) == 0


def test_a_run_that_is_stopped_twice_at_random_resumes(project, whole, in_project, tmp_path):
    rng, out, finished = random.Random(0), tmp_path / "out", {}
    for stop, code in [(signal.SIGKILL, -9), (signal.SIGINT, 130)]:
        run, wanted = start(project, out), len(finished) + rng.randint(1, 6)
        while len(list(out.glob("folds/*.json"))) < wanted:
            assert run.poll() is None
            time.sleep(0.005)
        family = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(stop)
        printed = run.communicate(timeout=60)[0]
        assert run.returncode == code, printed
        assert len(family) >= 3  # a kernel and two workers
        deadline = time.monotonic() + 20
        while any(map(is_running, family)) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert not list(filter(is_running, family))
        assert finished.items() < folds(out).items()
        finished = folds(out)
    assert "stopped. Finished folds are kept" in printed
    assert len(finished) < FOLDS

    assert main(["reproduce", "--out", str(out)]) == 0  # with one worker
    assert finished.items() < folds(out).items()  # a fold that is redone stores another time
    assert (out / TABLE).read_text() == (whole[0] / TABLE).read_text()
    assert main(["verify", str(out)]) == 0


@pytest.mark.parametrize("fault", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_takes_no_more_leaves_the_earlier_report_whole(
    whole, in_project, fault, monkeypatch, capsys
):
    out, write = whole[0], Path.write_bytes
    before = files(out)

    def failing(path, content):
        if b"format_version" in content[:30]:  # provenance.json, which is written last
            write(path, content[:10])
            raise OSError(fault, os.strerror(fault))
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", failing)
    assert main(["reproduce", "--out", str(out)]) == 1
    assert capsys.readouterr().err.splitlines()[-1].endswith(os.strerror(fault))
    assert files(out) == before


def test_a_write_that_fails_in_a_notebook_is_named(
    whole, tmp_path, write_notebook, monkeypatch, capsys
):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))"
    write_notebook(tmp_path / "1_first.ipynb", EXPERIMENT.replace("Report(", f"{limit}\nReport("))
    (tmp_path / "profiles.toml").write_text("[quick]")
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path)
    before = files(whole[0])
    assert main(["reproduce", "--out", str(whole[0])]) == 1
    assert "File too large\nEarlier outputs and finished folds are kept" in capsys.readouterr().err
    assert files(whole[0]) == before
