"""A real scheduler and two worker processes on localhost, each in a folder of its own."""

import json
import os
import subprocess
import sys
import time

import pandas as pd
import pytest
from distributed import Client
from sklearn.svm import SVC

from arrayaudit import GSPSelector
from arrayaudit.errors import ArrayAuditError
from arrayaudit.evaluation import cluster, engine, evaluate, identity, stratified_folds

METHODS = {"GSP": GSPSelector(max_evaluations=300).with_classifier(), "SVM": SVC()}


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    def start(*arguments):
        folder = tmp_path_factory.mktemp("node")
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        command += ["--dashboard-address", "127.0.0.1:0"]
        environment = os.environ | {"ARRAYAUDIT_OUT": str(folder)}
        processes.append(
            subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        )

    processes, file = [], tmp_path_factory.mktemp("dask") / "scheduler.json"
    try:
        start("scheduler", "--port", "0", "--scheduler-file", file)
        for _ in range(2):
            start("worker", "--scheduler-file", file, "--nthreads", "1", "--no-nanny")
        with Client(scheduler_file=str(file), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def results(toy, monkeypatch, folder, address=""):
    monkeypatch.setenv("ARRAYAUDIT_OUT", str(folder))
    monkeypatch.setenv("ARRAYAUDIT_SCHEDULER", address)
    fits = evaluate({"toy": toy(genes=300)}, METHODS, stratified_folds(4, 4))
    return fits.drop(columns=["seconds", "cpu_seconds", "checksum"])


def test_a_cluster_gives_a_serial_runs_results(dask, toy, monkeypatch, tmp_path):
    serial = results(toy, monkeypatch, tmp_path / "serial")
    monkeypatch.setattr(engine, "run_here", None)
    pd.testing.assert_frame_equal(results(toy, monkeypatch, tmp_path / "dask", dask[0]), serial)


def test_a_worker_with_other_code_is_refused(dask, toy, monkeypatch, tmp_path):
    monkeypatch.setattr(identity, "_version", lambda _: "0.1")
    with pytest.raises(ArrayAuditError, match=r"the worker has other versions of .*numpy"):
        results(toy, monkeypatch, tmp_path, dask[0])


def test_a_worker_that_is_killed_midway_changes_nothing(dask, toy, monkeypatch, tmp_path):
    serial, (address, workers) = results(toy, monkeypatch, tmp_path / "serial"), dask

    def killing(outcomes, total):
        for done, outcome in enumerate(outcomes):
            if done == 2:
                workers[0].kill()
                time.sleep(0.1)
            yield outcome

    monkeypatch.setattr(engine, "track", killing)
    pd.testing.assert_frame_equal(results(toy, monkeypatch, tmp_path / "dask", address), serial)
    assert [worker.poll() for worker in workers] == [-9, None]


def test_a_bad_address_is_named():
    with pytest.raises(ArrayAuditError, match="No Dask scheduler answers at nonsense://x"):
        cluster.connect("nonsense://x")
