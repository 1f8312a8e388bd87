"""Simplified swarm optimisation, on particles that list genes."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from arrayaudit.methods.fitness import Fitness, as_subsets
from arrayaudit.methods.gsp.rivals.masks import PersonalBests
from arrayaudit.methods.selector import SubsetSearch, informative_genes
from arrayaudit.methods.settings import setting


@dataclass(kw_only=True, eq=False, repr=False)
class IGISSOSelector(SubsetSearch):
    """IG-ISSO, rebuilt from an outline.

    Each slot of a particle takes the swarm's best gene, the particle's best, its current one or a
    random gene with information gain, as a draw falls among three thresholds. Each new best
    particle is then pruned of genes that it does not need.
    """

    particles: int = setting(30, low=1)
    rounds: int = setting(200)
    slots: int = setting(25, low=1)
    global_threshold: float = setting(0.4, high=1)
    personal_threshold: float = setting(0.8, high=1)
    current_threshold: float = setting(0.93, high=1)

    smallness: ClassVar[float] = 0.2 / 0.8

    def _search(
        self, fitness: Fitness, X: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> None:
        genes, _ = informative_genes(X, y)
        swarm = rng.choice(genes, (self.particles, min(self.slots, fitness.max_genes)))
        bests = PersonalBests(swarm, fitness(as_subsets(swarm)))
        for _ in range(self.rounds):
            _prune_leader(bests, fitness)
            draw = rng.random(swarm.shape)
            thresholds = self.global_threshold, self.personal_threshold, self.current_threshold
            sources = [bests.leader, bests.positions, swarm]
            swarm = np.select(
                [draw < t for t in thresholds], sources, rng.choice(genes, draw.shape)
            )
            bests.update(swarm, fitness(as_subsets(swarm), bests.fitness))
        _prune_leader(bests, fitness)


def _prune_leader(bests: PersonalBests, fitness: Fitness) -> None:
    """Drop one gene at a time, for as long as that raises the fitness."""
    row = bests.fitness.argmax()
    while True:
        leader = bests.positions[row]
        each_without_one = np.where(leader == leader[leader >= 0, None], -1, leader)
        merit = fitness(as_subsets(each_without_one), bests.fitness[row])
        if merit.max() <= bests.fitness[row]:
            return
        bests.positions[row], bests.fitness[row] = each_without_one[merit.argmax()], merit.max()
