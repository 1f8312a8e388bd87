"""Fit a few stored folds again, drawn at random, and compare their predictions."""

from contextlib import suppress
from functools import cache

import numpy as np

from arrayaudit.datasets import Dataset, load_dataset
from arrayaudit.errors import ArrayAuditError
from arrayaudit.evaluation.ledger import place_of
from arrayaudit.evaluation.store import Record
from arrayaudit.evaluation.task import Task
from arrayaudit.verification.agreement import agreement
from arrayaudit.verification.inspection import Inspection


def refit(inspection: Inspection, count: int, seed: int) -> None:
    """Only folds whose data are at hand are drawn."""
    drawn = 0
    for key in np.random.default_rng(seed).permutation(sorted(inspection.estimators)):
        record, place = inspection.records[key], place_of(inspection.fits[key])
        dataset = _versions(record["dataset"]).get(record["data_sha256"])
        if dataset is None:
            continue
        task = _task(record, inspection.estimators[key], len(dataset.y))
        result = agreement([(record | task.run(dataset.X.to_numpy())[1], record)])
        line = f"Refitted {place}: {result.same} of {result.predictions} predictions are the same."
        (inspection.remarks if result.is_within_tolerance else inspection.faults).append(line)
        drawn += 1
        if drawn == count:
            break
    if not drawn:
        inspection.faults.append("No fold could be refitted, as none has its data at hand.")
    inspection.remarks.append(f"To draw the same folds again, add --seed {seed}.")


@cache
def _versions(name: str) -> dict[str, Dataset]:
    """A study, and its training part, by their checksums."""
    with suppress(ArrayAuditError):
        study = load_dataset(name)
        return {part.fingerprint: part for part in (study, study.training_part())}
    return {}


def _task(record: Record, estimator: object, samples: int) -> Task:
    labels = np.full(samples, "", dtype=object)
    labels[record["train"]] = record["train_labels"]
    test = None if record["classes"] is None else np.array(record["test"])
    split = labels.astype(str), np.array(record["train"]), test
    return Task(record["key"], estimator, *split, record["seed"], record["code"])
