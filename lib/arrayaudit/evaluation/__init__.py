"""Protocols, stored fold results, metrics and statistics."""

from arrayaudit.evaluation.engine import evaluate
from arrayaudit.evaluation.metrics import by_run, mean_and_deviation, mean_of, per_sample
from arrayaudit.evaluation.protocols import own_score, stratified_folds

__all__ = [
    "by_run",
    "evaluate",
    "mean_and_deviation",
    "mean_of",
    "own_score",
    "per_sample",
    "stratified_folds",
]
