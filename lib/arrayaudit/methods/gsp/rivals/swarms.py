"""Binary particle swarms."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit

from arrayaudit.methods.fitness import Fitness
from arrayaudit.methods.gsp.rivals.masks import PersonalBests, coin_flips, random_masks
from arrayaudit.methods.information_gain import gain_ratio, information_gain
from arrayaudit.methods.loo import Classifier
from arrayaudit.methods.selector import SubsetSearch, informative_genes
from arrayaudit.methods.settings import setting


@dataclass(kw_only=True, eq=False, repr=False)
class PSOSelector(SubsetSearch):
    """Geometric PSO over the genes with information gain, with the defaults of Weka's PSOSearch.

    Each bit stays, copies the swarm's best or copies its particle's best, and then may flip.
    """

    particles: int = setting(20, low=1)
    rounds: int = setting(20)
    inertia: float = setting(0.33, high=1)
    social: float = setting(0.33, high=1)
    mutation_rate: float = setting(0.01, high=1)

    def _search(
        self, fitness: Fitness, X: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> None:
        genes, _ = informative_genes(X, y)
        swarm = random_masks(rng, self.particles, len(genes), density=rng.random(self.particles))
        bests = PersonalBests(swarm, fitness.of_masks(swarm, genes))
        for _ in range(self.rounds):
            draw = rng.random(swarm.shape, dtype=np.float32)
            choices = [draw < self.inertia, draw < self.inertia + self.social]
            swarm = np.select(choices, [swarm, bests.leader], bests.positions)
            swarm ^= coin_flips(rng, swarm.shape, self.mutation_rate)
            bests.update(swarm, fitness.of_masks(swarm, genes, bests.fitness))


@dataclass(kw_only=True, eq=False, repr=False)
class IBPSOSelector(SubsetSearch):
    """IBPSO, rebuilt from an outline: binary PSO over all genes, scored by the nearest neighbour.

    When the swarm's best has stood still for ``patience`` rounds, it is reset to the empty subset.
    """

    particles: int = setting(30, low=1)
    rounds: int = setting(100)
    attraction: float = setting(2.0)
    top_speed: float = setting(6.0)
    patience: int = setting(3, low=1)

    classifier: ClassVar[Classifier] = "nearest_neighbour"

    def _search(
        self, fitness: Fitness, X: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> None:
        # A cap keeps the genes that come first.
        genes = np.argsort(-information_gain(X, y)) if self.max_genes else np.arange(X.shape[1])
        swarm = random_masks(rng, self.particles, len(genes), density=0.5)
        speed = np.zeros(swarm.shape, dtype=np.float32)
        merit = fitness.of_masks(swarm, genes)
        bests = PersonalBests(swarm, merit)
        leader, leading, still = bests.leader.copy(), merit.max(), 0
        for _ in range(self.rounds):
            for best in (bests.positions, leader):
                pull = best.view(np.int8) - swarm.view(np.int8)
                speed += self.attraction * rng.random(swarm.shape, dtype=np.float32) * pull
            speed.clip(-self.top_speed, self.top_speed, out=speed)
            swarm = coin_flips(rng, swarm.shape, 1 / (1 + np.exp(-speed)))
            merit = fitness.of_masks(swarm, genes)
            bests.update(swarm, merit)
            still += 1
            if merit.max() > leading:
                leader, leading, still = swarm[merit.argmax()], merit.max(), 0
            elif still >= self.patience:
                leader, leading, still = np.zeros_like(leader), -np.inf, 0


@dataclass(kw_only=True, eq=False, repr=False)
class EPSOSelector(SubsetSearch):
    """EPSO, rebuilt from an outline: one speed per particle, over the top genes by gain ratio.

    A bit is 0 when sigmoid(5 speed) exceeds a uniform draw. So the swarm steers how many genes are
    drawn, and not which ones.
    """

    particles: int = setting(100, low=1)
    rounds: int = setting(100)
    top_genes: int = setting(500, low=1)
    inertia: float = setting(0.4, high=1)
    attraction: float = setting(2.0)

    smallness: ClassVar[float] = 0.2 / 0.8

    def _search(
        self, fitness: Fitness, X: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> None:
        genes = np.argsort(-gain_ratio(X, y), kind="stable")[: self.top_genes]
        swarm = random_masks(rng, self.particles, len(genes), density=0.5)
        speed = np.zeros(self.particles)
        bests = PersonalBests(swarm, fitness.of_masks(swarm, genes))
        for _ in range(self.rounds):
            speed *= self.inertia
            for best in (bests.positions, bests.leader):
                distance = np.abs(best.sum(axis=-1) - swarm.sum(axis=1)) / len(genes)
                speed += self.attraction * rng.random(self.particles) * distance
            swarm = coin_flips(rng, swarm.shape, expit(-5 * speed)[:, None])
            bests.update(swarm, fitness.of_masks(swarm, genes, bests.fitness))
