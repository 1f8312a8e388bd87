"""Benchmarks print a table, then check its target. Each side gets one thread, in the same run."""

import os
import time

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from arrayaudit.datasets import load_datasets
from arrayaudit.evaluation.fold import KERAS_THREADS

os.environ.update(dict.fromkeys(KERAS_THREADS, "1"))


@pytest.fixture(scope="session", autouse=True)
def compile_once():
    """Not here: compiling is part of what is timed."""


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture
def gems():
    """The GEMS sets that are at hand: all that `make reproduce` has downloaded."""
    return load_datasets(["GEMS"])


@pytest.fixture
def made_up():
    """Raw intensities of three classes, each with ten markers, and their labels."""

    def make(samples, genes):
        rng, codes = np.random.default_rng(7), np.arange(samples) % 3
        logs = rng.normal(7, 2, genes) + rng.normal(0, 0.7, (samples, genes))
        logs[:, :30] += np.arange(30) // 10 == codes[:, None]
        X = pd.DataFrame((2**logs).round(2)).add_prefix("g").rename(index="s{}".format)
        return X, pd.Series(np.array(list("abc"))[codes], X.index, name="class")

    return make


@pytest.fixture
def timed():
    def run(function, *arguments):
        started = time.perf_counter()
        result = function(*arguments)
        return time.perf_counter() - started, result

    return run


@pytest.fixture
def show():
    def table(title, rows):
        frame = pd.DataFrame.from_dict(rows, orient="index")
        print(f"\n\n{title}\n\n{frame.to_markdown(floatfmt=',.6g')}\n")
        return frame

    return table
