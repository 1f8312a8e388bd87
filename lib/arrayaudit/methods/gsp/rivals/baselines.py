"""What a search has to beat: no selection, and blind selection."""

from dataclasses import dataclass

import numpy as np

from arrayaudit.methods.fitness import Fitness, as_subsets
from arrayaudit.methods.selector import SubsetSearch, informative_genes
from arrayaudit.methods.settings import setting

BATCH = 100


@dataclass(kw_only=True, eq=False, repr=False)
class AllGenes(SubsetSearch):
    """Keeps every gene, so its own score is an ordinary leave-one-out estimate."""

    max_genes: int | None = setting(None, among=[None])

    def _search(
        self, fitness: Fitness, X: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> None:
        fitness(np.arange(X.shape[1])[None])


@dataclass(kw_only=True, eq=False, repr=False)
class RandomSearch(SubsetSearch):
    """The best of ``max_evaluations`` random subsets of the genes with information gain.

    Sizes are even from 1 to ``max_genes``, or to 32 (the most that GSP expresses).
    """

    max_evaluations: int = setting(3000, low=1)

    def _search(
        self, fitness: Fitness, X: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> None:
        genes, _ = informative_genes(X, y)
        largest = min(self.max_genes or 32, len(genes))
        # Repeats are free, so allow twice the draws; a few genes have fewer subsets than that.
        for _ in range(2 * self.max_evaluations // BATCH + 1):
            used = np.arange(largest) <= rng.integers(largest, size=(BATCH, 1))
            fitness(as_subsets(np.where(used, rng.choice(genes, used.shape), -1)), fitness.best)
