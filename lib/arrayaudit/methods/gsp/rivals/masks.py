"""Subsets as rows of flags, for the searches that flip bits."""

import numpy as np


def coin_flips(
    rng: np.random.Generator, shape: tuple[int, ...], chance: np.ndarray | float
) -> np.ndarray:
    return rng.random(shape, dtype=np.float32) < chance


def random_masks(
    rng: np.random.Generator, count: int, genes: int, density: np.ndarray | float
) -> np.ndarray:
    """Non-empty subsets that hold each gene with chance ``density`` (one, or one per row)."""
    masks = coin_flips(rng, (count, genes), np.reshape(density, (-1, 1)))
    masks[np.arange(count), rng.integers(genes, size=count)] = True
    return masks


class PersonalBests:
    """The best position that each member of a swarm has held."""

    def __init__(self, positions: np.ndarray, fitness: np.ndarray) -> None:
        self.positions, self.fitness = positions.copy(), fitness.copy()

    def update(self, positions: np.ndarray, fitness: np.ndarray) -> None:
        better = fitness > self.fitness
        self.positions[better], self.fitness[better] = positions[better], fitness[better]

    @property
    def leader(self) -> np.ndarray:
        return self.positions[self.fitness.argmax()]
