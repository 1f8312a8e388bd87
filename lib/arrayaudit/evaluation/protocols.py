"""Protocols: which samples a method is fitted on, and which it is scored on."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from arrayaudit.datasets import Dataset

AS_PUBLISHED, LEAK_FREE = "as published", "leak-free"

TestSets = Callable[[Dataset, np.ndarray, np.random.Generator], list[np.ndarray]]


@dataclass(frozen=True)
class Split:
    """One fold. ``labels`` holds every sample's label, true or shuffled."""

    repeat: int
    fold: int
    seed: int
    labels: np.ndarray
    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Protocol:
    """``test_sets`` gives the rows to hold out in turn. Without it, a search scores itself."""

    design: str
    repeats: int
    test_sets: TestSets | None = None
    shuffles_labels: bool = False
    trains_on_test: bool = False
    parts_copies: bool = False

    def __post_init__(self) -> None:
        if self.repeats < 1:
            raise ValueError(f"{self.design} needs at least 1 repeat, not {self.repeats}.")

    @property
    def name(self) -> str:
        leaks = self.trains_on_test or self.parts_copies or not self.test_sets
        return AS_PUBLISHED if leaks else LEAK_FREE

    def shuffled(self) -> "Protocol":
        """The same protocol on labels shuffled anew in each repeat, as a control."""
        return replace(self, shuffles_labels=True)

    def splits(self, dataset: Dataset) -> Iterator[Split]:
        everyone = np.arange(len(dataset.y))
        for repeat in range(self.repeats):
            labels = dataset.y.to_numpy(dtype=str)
            if self.shuffles_labels:
                labels = _generator(dataset.name, repeat, "labels").permutation(labels)
            if self.test_sets is None:
                yield Split(
                    repeat, 0, seed_for(dataset.name, repeat, 0), labels, everyone, everyone
                )
                continue
            rng = _generator(dataset.name, repeat, "folds")
            units = everyone if self.parts_copies else dataset.units
            for fold, test in enumerate(self.test_sets(dataset, labels, rng)):
                train = everyone[~np.isin(units, units[test]) | self.trains_on_test]
                yield Split(repeat, fold, seed_for(dataset.name, repeat, fold), labels, train, test)


def seed_for(*names: object) -> int:
    """A seed that depends on these names alone, and so not on order or on the number of workers."""
    return int.from_bytes(hashlib.sha256("/".join(map(str, names)).encode()).digest()[:4]) // 2


def _generator(*names: object) -> np.random.Generator:
    return np.random.default_rng(seed_for(*names))


def own_score(runs: int) -> Protocol:
    """As published: search on all samples, and report the leave-one-out score that drove it."""
    return Protocol("the search's own score", runs)


def stratified_folds(folds: int, repeats: int = 1) -> Protocol:
    """Leak-free cross-validation. A class may have fewer samples than there are folds."""
    if folds < 2:
        raise ValueError(f"Cross-validation needs at least 2 folds, not {folds}.")

    def test_sets(
        dataset: Dataset, labels: np.ndarray, rng: np.random.Generator
    ) -> list[np.ndarray]:
        place = _dealing_order(dataset, labels, rng)
        return [
            np.flatnonzero(place % folds == fold) for fold in range(min(folds, place.max() + 1))
        ]

    return Protocol(f"{folds}-fold", repeats, test_sets)


def leave_one_out(repeats: int = 1) -> Protocol:
    """Each sample in turn, with any copies of it. Repeats differ only in their seeds."""

    def test_sets(dataset: Dataset, *_: object) -> list[np.ndarray]:
        return [np.flatnonzero(dataset.units == one) for one in np.unique(dataset.units)]

    return Protocol("leave-one-out", repeats, test_sets)


def copies_only(together: bool) -> Protocol:
    """Leave out each sample that has a copy: ``together`` with it, or alone, which leaks."""

    def test_sets(dataset: Dataset, *_: object) -> list[np.ndarray]:
        has_copy = np.bincount(dataset.profile_ids)[dataset.profile_ids] > 1
        return list(np.flatnonzero(has_copy)[:, None])

    design = "copy held out too" if together else "copy left in training"
    return Protocol(design, 1, test_sets, parts_copies=not together)


def original_split(repeats: int = 1) -> Protocol:
    """The study's own training and test sets. Repeats differ only in their seeds."""

    def test_sets(dataset: Dataset, *_: object) -> list[np.ndarray]:
        if dataset.test is None:
            raise ValueError(f"{dataset.name} has no test set of its own.")
        return [np.flatnonzero(dataset.test)]

    return Protocol("the study's test set", repeats, test_sets)


def random_splits(test_size: int | float, repeats: int) -> Protocol:
    """A new stratified test set of ``test_size`` profiles (or that share) in each repeat."""

    def test_sets(
        dataset: Dataset, labels: np.ndarray, rng: np.random.Generator
    ) -> list[np.ndarray]:
        place = _dealing_order(dataset, labels, rng)
        size = test_size if isinstance(test_size, int) else round(test_size * (place.max() + 1))
        if not 0 < size <= place.max():
            raise ValueError(f"{dataset.name} can't spare a test set of {size} samples.")
        evenly = ((np.arange(size) + rng.random()) * (place.max() + 1) / size).astype(int)
        return [np.flatnonzero(np.isin(place, evenly))]

    amount = f"{test_size}" if isinstance(test_size, int) else f"{test_size:.0%}"
    return Protocol(f"{amount} random test samples", repeats, test_sets)


def train_on_everything(repeats: int) -> Protocol:
    """As MGAN-FB's paper has it: train on all the samples, and test on a fifth of them."""
    return replace(random_splits(0.2, repeats), design="trained on all", trains_on_test=True)


def _dealing_order(dataset: Dataset, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each sample's place in a shuffled deck that is sorted by class. A unit shares one place."""
    _, first_copies = np.unique(dataset.units, return_index=True)
    deck = np.lexsort((rng.random(len(first_copies)), labels[first_copies]))
    return np.argsort(deck)[dataset.units]
