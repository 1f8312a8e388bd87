"""An artificial bee colony with pheromones."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from arrayaudit.methods.fitness import Fitness, as_subsets
from arrayaudit.methods.gene_statistics import rank_separation, sorted_genes
from arrayaudit.methods.selector import SubsetSearch
from arrayaudit.methods.settings import setting

EMPTYING_SHARE = 0.3
TRACE = 0.2  # of the mean pheromone, which every gene keeps so that none is lost for good


@dataclass(kw_only=True, eq=False, repr=False)
class MABCSelector(SubsetSearch):
    """mABC, rebuilt from an outline, over the top genes by the Kruskal-Wallis statistic.

    Each food source is a subset. Its employed bee, and onlookers that choose sources by tournament,
    add, drop or swap one gene, and keep the change if it is no worse. Genes are drawn by the
    pheromone that good sources lay. A source that fails ``limit`` times is left for a new one.
    """

    sources: int = setting(25, low=1)
    rounds: int = setting(200)
    top_genes: int = setting(300, low=1)
    slots: int = setting(32, low=1)
    limit: int = setting(100, low=1)
    evaporation: float = setting(0.2, high=1)

    smallness: ClassVar[float] = 0.2 / 0.8

    def _search(
        self, fitness: Fitness, X: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> None:
        codes = np.unique(y, return_inverse=True)[1]
        (separation,) = rank_separation(sorted_genes(X), codes, np.ones((1, len(y))))
        genes = np.argsort(-separation, kind="stable")[: self.top_genes]
        pheromone = np.zeros(X.shape[1])
        width, everyone = min(self.slots, fitness.max_genes), np.arange(self.sources)

        def forage(shape: tuple[int, ...], emptying: float) -> np.ndarray:
            scent = pheromone[genes] + TRACE * (pheromone[genes].mean() or 1)
            found = rng.choice(genes, shape, p=scent / scent.sum())
            return np.where(rng.random(shape) < emptying, -1, found)

        def scout(count: int) -> tuple[np.ndarray, np.ndarray]:
            found = np.hstack([forage((count, 1), 0), forage((count, width - 1), 0.7)])
            return found, fitness(as_subsets(found))

        (food, merit), failures = scout(self.sources), np.zeros(self.sources, dtype=int)
        for _ in range(self.rounds):
            first, second = rng.integers(self.sources, size=(2, self.sources))
            for visited in (everyone, np.where(merit[first] >= merit[second], first, second)):
                changed = food[visited]
                slot = rng.integers(width, size=self.sources)
                changed[everyone, slot] = forage(slot.shape, EMPTYING_SHARE)
                values = fitness(as_subsets(changed), merit[visited])
                for source, subset, value in zip(visited, changed, values, strict=True):
                    failures[source] = 0 if value > merit[source] else failures[source] + 1
                    if value >= merit[source]:
                        food[source], merit[source] = subset, value
            good = food[merit >= np.median(merit)]
            pheromone *= 1 - self.evaporation
            pheromone += np.bincount(good[good >= 0], minlength=len(pheromone))
            spent = (failures >= self.limit) & (merit < merit.max())
            (food[spent], merit[spent]), failures[spent] = scout(spent.sum()), 0
