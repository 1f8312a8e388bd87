"""Gene Selection Programming, and the plain gene expression programming that it improves on."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from arrayaudit.methods.fitness import Fitness
from arrayaudit.methods.gsp.chromosome import subsets, tail_length
from arrayaudit.methods.gsp.evolution import Population
from arrayaudit.methods.gsp.terminals import Wheel, random_population
from arrayaudit.methods.selector import SubsetSearch, informative_genes
from arrayaudit.methods.settings import setting

R_RANGE = (0.1, 1.0)


@dataclass(kw_only=True, eq=False, repr=False)
class GSPSelector(SubsetSearch):
    """Gene Selection Programming: Alanni, Hou, Azzawi and Xiang, BMC Med Genomics 12:10 (2019).

    Evolves chromosomes whose expressed terminals are a gene panel. Fitness is the paper's Eq. 2,
    ``2 r AC + r (t - s) / t``, for a linear SVM's leave-one-out accuracy AC on s out of t genes.
    ``SubsetSearch`` describes the shared parameters and the fitted attributes.

    Parameters
    ----------
    n_segments, head_length : the paper's g and h. A panel has at most g (h + 1) genes.
    population_size : chromosomes.
    max_generations, patience : stop after so many generations, or so many without a better panel.
    selection_rate : the share of chromosomes that meet a rival in each generation.
    recombination_rate : pairs formed in each generation, per chromosome.
    mutation_rate : per element, for ``mutation="random"`` only.
    weighted_terminals : spin for terminals by information gain, not evenly.
    mutation : "guided" replaces the weakest terminal and, after a failure, the next weakest;
        "weakest" never moves on; "random" is plain GEP's.
    recombination : "guided", or plain GEP's "random".
    redraw_r : draw r at each evaluation, not once per run.

    Examples
    --------
    >>> from arrayaudit import load_dataset
    >>> srbct = load_dataset("SRBCT")
    >>> selector = GSPSelector(max_genes=5, max_evaluations=3000, random_state=0)
    >>> len(selector.fit(srbct.X, srbct.y).get_feature_names_out()) <= 5
    True
    """

    max_evaluations: int | None = setting(30_000, low=1)
    n_segments: int = setting(2, low=1)
    head_length: int = setting(15, low=1, high=1000)
    population_size: int = setting(200, low=2)
    max_generations: int = setting(2000)
    patience: int = setting(100, low=1)
    selection_rate: float = setting(0.2, high=1)
    recombination_rate: float = setting(0.3, high=0.5)
    mutation_rate: float = setting(0.044, high=1)
    weighted_terminals: bool = setting(True, among=[True, False])
    mutation: str = setting("guided", among=["guided", "weakest", "random"])
    recombination: str = setting("guided", among=["guided", "random"])
    redraw_r: bool = setting(False, among=[True, False])

    smallness: ClassVar[float] = 0.5  # Eq. 2 is 2r (AC + 0.5 (t - s) / t)

    def _search(
        self, fitness: Fitness, X: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> None:
        r = rng.uniform(*R_RANGE)

        def score(chromosomes: np.ndarray, at_least: np.ndarray) -> np.ndarray:
            rs = rng.uniform(*R_RANGE, len(chromosomes)) if self.redraw_r else r
            return fitness(subsets(chromosomes), at_least, scale=2 * rs)

        wheel = self._terminal_set(X, y, rng)
        population = Population(self._first_generation(wheel, rng), score, wheel, rng)
        last_gain = 0
        for generation in range(self.max_generations):
            best = fitness.best
            population.select(self.selection_rate)
            if self.mutation == "random":
                population.mutate_randomly(self.mutation_rate)
            else:
                population.mutate_guided(move_on=self.mutation == "guided")
            if self.recombination == "random":
                population.recombine_randomly(self.recombination_rate)
            else:
                population.recombine_guided(self.recombination_rate)
            if fitness.best > best:
                last_gain = generation
            elif generation - last_gain >= self.patience:
                break

    def _terminal_set(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Wheel:
        genes, weights = informative_genes(X, y)
        wheel = Wheel(genes, weights if self.weighted_terminals else np.ones(len(genes)))
        segment_length = self.head_length + tail_length(self.head_length)
        return wheel.narrowed(rng, spins=self.population_size * self.n_segments * segment_length)

    def _first_generation(self, wheel: Wheel, rng: np.random.Generator) -> np.ndarray:
        shape = self.population_size, self.n_segments, self.head_length
        population = random_population(wheel, rng, *shape)
        if self.max_genes is not None:
            # A chromosome over the cap is cut back to one gene, from which it can grow again.
            too_large = (subsets(population) >= 0).sum(axis=1) > self.max_genes
            population[too_large, :, 0] = wheel.spin(rng, (too_large.sum(), 1))
        return population


@dataclass(kw_only=True, eq=False, repr=False)
class GEPSelector(GSPSelector):
    """Plain GEP: GSP's chromosomes, filter and fitness, with none of its guidance.

    Its operators keep worse children too, so only full-strength selection makes it climb.
    """

    selection_rate: float = setting(1.0, high=1)
    weighted_terminals: bool = setting(False, among=[True, False])
    mutation: str = setting("random", among=["guided", "weakest", "random"])
    recombination: str = setting("random", among=["guided", "random"])
