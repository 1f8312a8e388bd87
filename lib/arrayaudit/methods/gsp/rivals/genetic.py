"""Genetic algorithms over the genes with information gain."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from arrayaudit.methods.fitness import Fitness
from arrayaudit.methods.gsp.rivals.masks import coin_flips, random_masks
from arrayaudit.methods.loo import Classifier
from arrayaudit.methods.selector import SubsetSearch, informative_genes
from arrayaudit.methods.settings import setting


@dataclass(kw_only=True, eq=False, repr=False)
class GASelector(SubsetSearch):
    """Goldberg's simple GA, with the defaults of Weka's GeneticSearch."""

    population_size: int = setting(20, low=2)
    generations: int = setting(20)
    crossover_rate: float = setting(0.6, high=1)
    mutation_rate: float = setting(0.033, high=1)

    def _search(
        self, fitness: Fitness, X: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> None:
        genes, _ = informative_genes(X, y)
        size = self.population_size
        members = random_masks(rng, size, len(genes), density=rng.random(size))
        merit = fitness.of_masks(members, genes)
        for _ in range(self.generations):
            parents = rng.choice(size, (2, size), p=_scaled_roulette(merit))
            crosses = rng.random(size) < self.crossover_rate
            cut = np.where(crosses, rng.integers(len(genes), size=size), len(genes))
            children = np.where(
                np.arange(len(genes)) < cut[:, None], members[parents[0]], members[parents[1]]
            )
            children ^= coin_flips(rng, children.shape, self.mutation_rate)
            children[0] = members[merit.argmax()]
            members, merit = children, fitness.of_masks(children, genes)


@dataclass(kw_only=True, eq=False, repr=False)
class IGGASelector(GASelector):
    """IG-GA, rebuilt from an outline: a larger, longer GA scored by the nearest neighbour."""

    population_size: int = setting(30, low=2)
    generations: int = setting(100)
    crossover_rate: float = setting(0.9, high=1)
    mutation_rate: float = setting(0.01, high=1)

    classifier: ClassVar[Classifier] = "nearest_neighbour"


def _scaled_roulette(merit: np.ndarray) -> np.ndarray:
    """Goldberg's linear scaling: none gets over twice the mean's chance, or below 0."""
    merit = np.maximum(merit, 0)
    centred = merit - merit.mean()
    chances = 1 + centred / max(np.abs(centred).max(), 1e-12)  # equal merits differ by rounding
    return chances / chances.sum()
