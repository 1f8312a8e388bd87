"""A population of chromosomes, and the steps of one generation."""

from collections.abc import Callable

import numpy as np

from arrayaudit.methods.gsp import operators
from arrayaudit.methods.gsp.terminals import Wheel

# Fitness of chromosomes; -inf for each that can't reach its threshold.
Score = Callable[[np.ndarray, np.ndarray], np.ndarray]

# Far above rounding, and far below the worth of one gene.
BETTER = 1e-8


class Population:
    def __init__(
        self, chromosomes: np.ndarray, score: Score, wheel: Wheel, rng: np.random.Generator
    ) -> None:
        self.chromosomes, self.score, self.wheel, self.rng = chromosomes, score, wheel, rng
        self.size = len(chromosomes)
        self.fitness = score(chromosomes, np.zeros(self.size))
        self.failures = np.zeros(self.size, dtype=int)  # guided mutations since the last gain

    def select(self, rate: float) -> None:
        """Some chromosomes meet a random rival, and become its copy if it is fitter."""
        rivals = self.rng.integers(self.size, size=self.size)
        loses = (self.fitness[rivals] > self.fitness) & (self.rng.random(self.size) < rate)
        survivors = np.where(loses, rivals, np.arange(self.size))
        self.chromosomes = self.chromosomes[survivors]
        self.fitness, self.failures = self.fitness[survivors], self.failures[survivors]

    def mutate_guided(self, move_on: bool) -> None:
        """A mutant that is no worse takes its parent's place."""
        skip = self.failures if move_on else 0
        mutants = operators.guided_mutation(self.chromosomes, self.wheel, self.rng, skip)
        self.failures += 1
        self._offer(np.arange(self.size), mutants, self.fitness)

    def recombine_guided(self, rate: float) -> None:
        """Try a whole segment, then a short stretch of it, until a child beats both parents."""
        first, second = self._pairs(rate)
        fitter = np.where(self.fitness[first] >= self.fitness[second], first, second)
        weaker, length = first + second - fitter, self.chromosomes.shape[-1]
        for whole in (True, False):
            stretch = whole or operators.random_stretches(
                self.rng, len(fitter), length, operators.LONGEST_STRETCH
            )
            parents = self.chromosomes[fitter], self.chromosomes[weaker]
            children = operators.guided_recombination(*parents, self.wheel, stretch)
            kept = self._offer(fitter, children, self.fitness[fitter] + BETTER)
            fitter, weaker = fitter[~kept], weaker[~kept]

    def mutate_randomly(self, rate: float) -> None:
        mutants = operators.random_mutation(self.chromosomes, self.wheel, self.rng, rate)
        self._replace(np.arange(self.size), mutants)

    def recombine_randomly(self, rate: float) -> None:
        first, second = self._pairs(rate)
        length = self.chromosomes[0].size
        stretch = operators.random_stretches(self.rng, len(first), length, length)
        parents = self.chromosomes[first], self.chromosomes[second]
        children = operators.exchange(*parents, stretch.reshape(parents[0].shape))
        self._replace(np.concatenate([first, second]), np.concatenate(children))

    def _pairs(self, rate: float) -> tuple[np.ndarray, np.ndarray]:
        count, order = int(rate * self.size), self.rng.permutation(self.size)
        return order[:count], order[count : 2 * count]

    def _replace(self, parents: np.ndarray, children: np.ndarray) -> None:
        """Children succeed their parents whatever their fitness, but the best chromosome stays."""
        is_best = parents == self.fitness.argmax()
        self._offer(parents, children, np.where(is_best, self.fitness[parents], 0.0))

    def _offer(self, parents: np.ndarray, children: np.ndarray, at_least: np.ndarray) -> np.ndarray:
        fitness = self.score(children, at_least)
        kept = fitness > -np.inf
        self.failures[parents[fitness > self.fitness[parents] + BETTER]] = 0
        self.chromosomes[parents[kept]], self.fitness[parents[kept]] = children[kept], fitness[kept]
        return kept
