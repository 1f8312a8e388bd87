"""Protocols, stored fold results, metrics and statistics."""

from arrayaudit.evaluation.engine import evaluate
from arrayaudit.evaluation.metrics import by_run, mean_and_deviation, mean_of, per_sample
from arrayaudit.evaluation.protocols import (
    leave_one_out,
    original_split,
    own_score,
    random_splits,
    stratified_folds,
    train_on_everything,
)

__all__ = [
    "by_run",
    "evaluate",
    "leave_one_out",
    "mean_and_deviation",
    "mean_of",
    "original_split",
    "own_score",
    "per_sample",
    "random_splits",
    "stratified_folds",
    "train_on_everything",
]
