"""The one fitness that every gene search shares: scoring, cache, budget and best-so-far."""

import time
from typing import NamedTuple

import numpy as np

from arrayaudit.methods.loo import LeaveOneOutScorer


class BudgetSpent(Exception):
    """The search has scored as many distinct subsets as it may."""


class Improvement(NamedTuple):
    """A subset that beat all before it."""

    evaluations: int
    seconds: float
    accuracy: float
    genes: np.ndarray


class Fitness:
    """``accuracy + smallness * (t - s) / t``, for a subset of s out of t genes.

    A batch of subsets is a 2-D array with one subset per row, padded with -1 and free of repeats.
    An empty subset, or one above ``max_genes``, has fitness -inf.
    """

    def __init__(
        self,
        scorer: LeaveOneOutScorer,
        smallness: float,
        max_genes: int | None = None,
        max_evaluations: int | None = None,
    ) -> None:
        self.scorer = scorer
        self.smallness = smallness
        self.max_genes = min(max_genes or scorer.n_genes, scorer.n_genes)
        self.max_evaluations = max_evaluations or np.inf
        self.best = -np.inf
        self.history: list[Improvement] = []
        self.kernel_seconds = 0.0
        self._started = time.perf_counter()
        # Per subset, its errors; or minus a lower bound on them, if scoring was given up.
        self._errors: dict[int, int] = {}
        # A subset's key is the sum of its genes' random 64-bit tags. The last tag is the padding's.
        self._tags = np.random.default_rng(0).integers(2**64, size=scorer.n_genes + 1, dtype="u8")
        self._tags[-1] = 0

    @property
    def evaluations(self) -> int:
        """How many distinct subsets have been scored."""
        return len(self._errors)

    def __call__(
        self,
        subsets: np.ndarray,
        at_least: np.ndarray | float = 0.0,
        scale: np.ndarray | float = 1.0,
    ) -> np.ndarray:
        """Each subset's fitness times ``scale``, or -inf as soon as it can't reach ``at_least``."""
        samples, t = self.scorer.n_samples, self.scorer.n_genes
        sizes = np.count_nonzero(subsets >= 0, axis=1)
        bonus = self.smallness * (t - sizes) / t
        affordable = np.floor((1 + bonus - at_least / scale) * samples + 1e-9)
        most_errors = np.clip(affordable, -1, samples).astype(int)
        most_errors[(sizes == 0) | (sizes > self.max_genes)] = -1

        before = self.evaluations
        errors, fresh = self._count_errors(subsets, most_errors)
        accuracy = 1 - errors / samples
        values = np.where(errors <= most_errors, scale * (accuracy + bonus), -np.inf)

        for row in np.flatnonzero(values > self.best):
            if values[row] > self.best:
                self.best, genes = values[row], np.sort(subsets[row][subsets[row] >= 0])
                evaluations = before + int(fresh[: row + 1].sum())
                seconds = time.perf_counter() - self._started
                self.history.append(Improvement(evaluations, seconds, accuracy[row], genes))
        if self.evaluations >= self.max_evaluations:
            raise BudgetSpent
        return values

    def of_masks(
        self, masks: np.ndarray, genes: np.ndarray, at_least: np.ndarray | float = 0.0
    ) -> np.ndarray:
        """The fitness of subsets given as rows of flags over ``genes``.

        Under a cap, a subset keeps its first ``max_genes`` genes, so list the best genes first.
        """
        if self.max_genes < len(genes):
            masks = masks & (masks.cumsum(axis=1) <= self.max_genes)
        return self(np.where(masks, genes, -1), at_least)

    def _count_errors(
        self, subsets: np.ndarray, most_errors: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Errors (exact up to ``most_errors``), and which rows were subsets never seen before."""
        keys = self._tags[subsets].sum(axis=1).tolist()
        cache, room = self._errors, self.max_evaluations - self.evaluations
        limits = most_errors.tolist()
        fresh = np.zeros(len(keys), dtype=bool)
        to_score: dict[int, int] = {}
        for row, (key, limit) in enumerate(zip(keys, limits, strict=True)):
            known = cache.get(key)
            if limit < 0 or (known is not None and not -limit <= known < 0):
                continue
            if key in to_score:
                if limit > limits[to_score[key]]:
                    to_score[key] = row
            elif known is not None:
                to_score[key] = row
            elif room > 0:
                to_score[key], fresh[row], room = row, True, room - 1
        if to_score:
            rows = list(to_score.values())
            started = time.perf_counter()
            counted = self.scorer.count_errors(subsets[rows], most_errors[rows])
            self.kernel_seconds += time.perf_counter() - started
            signed = np.where(counted > most_errors[rows], -counted, counted)
            cache.update(zip(to_score, signed.tolist(), strict=True))
        unscored = self.scorer.n_samples + 1
        return np.abs(np.array([cache.get(key, unscored) for key in keys], dtype=int)), fresh


def as_subsets(genes: np.ndarray) -> np.ndarray:
    """Rows of gene numbers with repeats and negative fillers, as a batch for ``Fitness``."""
    ordered = np.sort(genes, axis=1)
    ordered[:, 1:][ordered[:, 1:] == ordered[:, :-1]] = -1
    return np.maximum(ordered, -1)
