"""What a user's samples must allow, for a leak-free estimate."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from arrayaudit.analysis.method_choice import Method
from arrayaudit.analysis.saved_model import gene_places
from arrayaudit.datasets import Dataset
from arrayaudit.datasets.reading.joins import BY_ORDER
from arrayaudit.datasets.reading.read import file_of, read_expression
from arrayaudit.errors import ArrayAuditError, NotThereError, listed

FEWEST_SAMPLES, MOST_CLASSES = 10, 50


def check_study(data: Dataset, method: Method) -> None:
    if problem := _problem(data, method):
        raise ArrayAuditError(f"{data.name}: {problem}.")


def _problem(data: Dataset, method: Method) -> str | None:
    samples, classes = len(data.y), data.y.unique()
    if data.y.isna().all():
        return "no labels were given"
    if len(classes) == 1:
        return f"every sample is of one class, {listed(classes)}. At least two are needed"
    if samples < FEWEST_SAMPLES:
        return f"{samples} samples are too few to test a classifier on; {FEWEST_SAMPLES} are needed"
    if samples > method.most_samples:
        return f"it has {samples:,} samples; {method.name}'s limit is {method.most_samples:,}"
    if len(classes) > min(MOST_CLASSES, samples / 2):
        return (
            f"its labels have {len(classes):,} values ({listed(classes, 3)}), so they may be "
            f"ids or measurements. There may be {MOST_CLASSES} classes, of 2 samples or more"
        )
    spread = pd.Series(data.units).groupby(data.y.to_numpy()).nunique()
    if lone := spread.index[spread < 2].tolist():
        unit = "distinct sample" if data.groups is None else "group"
        return f"class {listed(lone)} has only one {unit}, and can't be both learnt and tested"
    if not (data.X.max() > data.X.min()).any():
        return "no gene differs between its samples"
    return None


def read_test_set(
    path: str,
    labels: str | None,
    training_labels: str,
    groups: str | None,
    reading: dict[str, Any],
    training: Dataset,
) -> Dataset:
    """It is read as the training set was. Where it has no groups, its notes say so."""
    source = labels or training_labels
    test = _read_what_is_there(path, source, groups, reading)
    if groups and test.groups is None:
        note = "It has no groups, so it was not checked for patients shared with the training set."
        test = replace(test, notes=(*test.notes, note))
    test = independent_part(test, training)
    has_own_ids = BY_ORDER not in test.notes and not test.y.index.isin(training.y.index).any()
    if not labels and file_of(source) and not has_own_ids:
        raise ArrayAuditError(
            f"{Path(source).name} can't tell the test samples from the training ones. "
            "Give --test-labels."
        )
    return test


def _read_what_is_there(
    path: str, labels: str, groups: str | None, reading: dict[str, Any]
) -> Dataset:
    try:
        return read_expression(path, labels, groups=groups, **reading)
    except NotThereError as error:
        ignore = [name for name in reading.get("ignore", []) if name != error.name]
        if groups and Path(error.name) == Path(groups).expanduser():
            groups = None
        elif ignore == reading.get("ignore", []):
            raise
        return _read_what_is_there(path, labels, groups, reading | {"ignore": ignore})


def independent_part(test: Dataset, training: Dataset) -> Dataset:
    """Without copies of training samples, or samples of their groups. Its notes name those."""
    ours = training.some_genes()
    places = gene_places(ours.columns, test.X.columns)
    shared = ours.columns[places >= 0]
    theirs = test.X.iloc[:, places[places >= 0]].set_axis(shared, axis=1)
    groups = None
    if test.groups is not None and training.groups is not None:
        groups = pd.concat([training.groups, test.groups])
    both = pd.concat([ours[shared], theirs]), pd.concat([training.y, test.y])
    units = Dataset("both", *both, groups=groups).units if len(shared) else np.arange(len(both[1]))
    is_known = np.isin(units[len(training.y) :], units[: len(training.y)])
    if is_known.all():
        raise ArrayAuditError(
            f"{test.name}: every sample is a training sample, or of the same group as one."
        )
    notes = [
        f"Left out, as copies or groups of training samples: {listed(test.y.index[is_known], 50)}."
    ] * bool(is_known.any())
    spelling = {name.casefold(): name for name in training.y.unique()}
    y = test.y.map(
        lambda name: name if name in spelling.values() else spelling.get(name.casefold(), name)
    )
    if unknown := sorted(set(y) - set(training.y)):
        if len(unknown) == y.nunique():
            raise ArrayAuditError(
                f"{test.name}: none of its classes ({listed(unknown)}) is a training class."
            )
        notes.append(f"No training sample is of class {listed(unknown)}, so those count as errors.")
    return replace(test, y=y, notes=(*test.notes, *notes)).rows(~is_known)
