"""The unit of work: one fit on one fold. It reads no file and writes none."""

import os
import sys
import time
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from threadpoolctl import ThreadpoolController

_THREAD_POOLS = ThreadpoolController()
# TensorFlow and JAX read these once, as they start.
KERAS_THREADS = ["TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "PJRT_NPROC"]
KERAS_MODULE = "arrayaudit.methods.backend"


def fit_fold(
    estimator: BaseEstimator,
    X: np.ndarray,
    labels: np.ndarray,
    train: np.ndarray,
    test: np.ndarray | None,
    seed: int,
    uses_keras: bool,
) -> dict[str, Any]:
    """Fit on ``train`` and predict ``test``; with no ``test``, take a search's own labels."""
    model = clone(estimator)
    model.set_params(**{name: seed for name in model.get_params() if name.endswith("random_state")})
    steps = [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
    for limit in KERAS_THREADS:
        os.environ.setdefault(limit, "1")
    traced_before = _tracing_seconds()
    started, cpu_started = time.perf_counter(), time.process_time()
    with _THREAD_POOLS.limit(limits=1):  # so that sums round alike with any number of jobs
        model.fit(X[train], labels[train])
        outcome = _own_predictions(steps) if test is None else _predictions(model, X[test])
    outcome |= {
        "seconds": time.perf_counter() - started,
        "cpu_seconds": time.process_time() - cpu_started,
        "columns": _chosen_columns(steps, X.shape[1]),
        "details": {},
    }
    for step in steps:
        if hasattr(step, "fit_details"):
            outcome["details"] |= step.fit_details()
    if uses_keras:
        outcome["details"]["tracing_seconds"] = _tracing_seconds() - traced_before
        outcome["details"]["device"] = import_module(KERAS_MODULE).device()
    return outcome


def _tracing_seconds() -> float:
    return sys.modules[KERAS_MODULE].Compiled.seconds if KERAS_MODULE in sys.modules else 0.0


def _own_predictions(steps: list[Any]) -> dict[str, Any]:
    for step in steps:
        if hasattr(step, "loocv_predictions_"):
            return {"predicted": step.loocv_predictions_.tolist(), "classes": None, "scores": None}
    raise TypeError(
        "Only a gene search has a score of its own; use a protocol that holds samples out."
    )


def _predictions(model: Any, X: np.ndarray) -> dict[str, Any]:
    score = getattr(model, "predict_proba", None) or getattr(model, "decision_function", None)
    scores = None if score is None else np.asarray(score(X), dtype=float)
    if scores is not None and scores.ndim == 1:
        scores = np.column_stack([-scores, scores])
    return {
        "predicted": model.predict(X).tolist(),
        "classes": model.classes_.tolist(),
        "scores": None if scores is None else scores.round(6).tolist(),
    }


def _chosen_columns(steps: list[Any], genes: int) -> list[int] | None:
    """The columns of X that the selecting steps kept, or None if that is all of them."""
    columns = np.arange(genes)
    for step in steps:
        if hasattr(step, "get_support") and step.n_features_in_ == len(columns):
            columns = columns[step.get_support()]
    return columns.tolist() if len(columns) < genes else None
