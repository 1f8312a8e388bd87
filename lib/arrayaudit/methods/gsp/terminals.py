"""GSP's systematic selection: weigh the genes, then spin a roulette wheel for terminals."""

import numpy as np

from arrayaudit.methods.gsp.chromosome import FUNCTIONS, tail_length


class Wheel:
    """A roulette wheel on which each gene's slice is its share of the weights."""

    def __init__(self, genes: np.ndarray, weights: np.ndarray) -> None:
        lightest_first = np.argsort(weights, kind="stable")
        self.genes = genes[lightest_first]
        self._weights = weights[lightest_first] / weights.sum()
        self._edges = np.concatenate([[0], np.cumsum(self._weights)])
        self._weight_of = np.zeros(genes.max() + 2)  # the last is for all that are off the wheel
        self._weight_of[self.genes] = self._weights

    def weight(self, elements: np.ndarray) -> np.ndarray:
        """Each terminal's weight; 0 for a function, or for a gene that is not on the wheel."""
        return self._weight_of[np.clip(elements, -1, len(self._weight_of) - 1)]

    def spin(self, rng: np.random.Generator, shape: int | tuple[int, ...]) -> np.ndarray:
        return self._gene_at(rng.random(shape))

    def spin_above(self, rng: np.random.Generator, terminals: np.ndarray) -> np.ndarray:
        """For each terminal, a heavier gene; or an equally heavy one, if none is heavier."""
        weights = self.weight(terminals)
        heavier = np.searchsorted(self._weights, weights, side="right")
        first = np.where(
            heavier < len(self.genes), heavier, np.searchsorted(self._weights, weights)
        )
        return self._gene_at(rng.uniform(self._edges[first], 1))

    def narrowed(self, rng: np.random.Generator, spins: int) -> "Wheel":
        """The terminal set: the genes that come up in so many spins."""
        drawn = np.unique(self.spin(rng, spins))
        return Wheel(drawn, self.weight(drawn))

    def _gene_at(self, points: np.ndarray) -> np.ndarray:
        return self.genes[np.searchsorted(self._edges[1:-1], points, side="right")]


def random_functions(rng: np.random.Generator, shape: int | tuple[int, ...]) -> np.ndarray:
    return -rng.integers(1, len(FUNCTIONS) + 1, shape)


def random_elements(wheel: Wheel, rng: np.random.Generator, in_head: np.ndarray) -> np.ndarray:
    """A terminal for each place in a tail; a terminal or a function, evenly, for one in a head."""
    is_function = in_head & (rng.random(in_head.shape) < 0.5)
    return np.where(
        is_function, random_functions(rng, in_head.shape), wheel.spin(rng, in_head.shape)
    )


def random_population(
    wheel: Wheel, rng: np.random.Generator, size: int, segments: int, head: int
) -> np.ndarray:
    in_head = np.arange(head + tail_length(head)) < head
    return random_elements(wheel, rng, np.broadcast_to(in_head, (size, segments, len(in_head))))
