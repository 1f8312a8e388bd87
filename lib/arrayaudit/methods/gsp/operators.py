"""Genetic operators. Each takes a batch of chromosomes and returns new ones."""

import numpy as np

from arrayaudit.methods.gsp.chromosome import expressed_terminals, head_length
from arrayaudit.methods.gsp.terminals import Wheel, random_elements, random_functions

FUNCTION_SHARE = 0.25
LONGEST_STRETCH = 5


def guided_mutation(
    population: np.ndarray, wheel: Wheel, rng: np.random.Generator, skip: np.ndarray | int = 0
) -> np.ndarray:
    """Fig. 2: the weakest expressed terminal becomes a heavier one or, in a head, a function.

    ``skip`` passes over that many of the weakest terminals, going round after the strongest.
    """
    size, _, length = population.shape
    rows, elements = np.arange(size), population.reshape(size, -1).copy()
    terminals = expressed_terminals(population).reshape(size, -1)
    weakest_first = np.where(terminals, wheel.weight(elements), np.inf).argsort(kind="stable")
    place = weakest_first[rows, skip % terminals.sum(axis=1)]
    grows = (place % length < head_length(population)) & (rng.random(size) < FUNCTION_SHARE)
    heavier = wheel.spin_above(rng, elements[rows, place])
    elements[rows, place] = np.where(grows, random_functions(rng, size), heavier)
    return elements.reshape(population.shape)


def random_mutation(
    population: np.ndarray, wheel: Wheel, rng: np.random.Generator, rate: float
) -> np.ndarray:
    """Plain GEP: each element is redrawn with probability ``rate``."""
    mutants = population.copy()
    places = np.nonzero(rng.random(population.shape) < rate)
    mutants[places] = random_elements(wheel, rng, places[-1] < head_length(population))
    return mutants


def segment_strength(population: np.ndarray, wheel: Wheel) -> np.ndarray:
    """The summed weight of each segment's expressed terminals."""
    return (wheel.weight(population) * expressed_terminals(population)).sum(axis=-1)


def guided_recombination(
    fitter: np.ndarray, weaker: np.ndarray, wheel: Wheel, stretch: np.ndarray | bool = True
) -> np.ndarray:
    """Fig. 4: the fitter parent's weakest segment gives way to the other parent's strongest.

    ``stretch`` flags the positions that are copied, by default the whole segment.
    """
    rows, children = np.arange(len(fitter)), fitter.copy()
    weak = segment_strength(fitter, wheel).argmin(axis=1)
    strong = segment_strength(weaker, wheel).argmax(axis=1)
    children[rows, weak] = np.where(stretch, weaker[rows, strong], fitter[rows, weak])
    return children


def exchange(
    first: np.ndarray, second: np.ndarray, stretch: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fig. 3: two parents trade the elements that ``stretch`` flags."""
    return np.where(stretch, second, first), np.where(stretch, first, second)


def random_stretches(rng: np.random.Generator, count: int, length: int, longest: int) -> np.ndarray:
    """Rows of flags, each marking one run of up to ``longest`` positions."""
    start, span = rng.integers(length, size=(count, 1)), rng.integers(longest, size=(count, 1))
    return (np.arange(length) >= start) & (np.arange(length) <= start + span)
