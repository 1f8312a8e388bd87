import numpy as np
import pytest

from arrayaudit.methods.gsp import operators
from arrayaudit.methods.gsp.chromosome import expression_tree, parse, subsets, tail_length
from arrayaudit.methods.gsp.evolution import Population
from arrayaudit.methods.gsp.terminals import Wheel, random_population

# Gene i weighs i/45, so that a1 is the weakest and a9 the strongest, as in the paper's Fig. 2.
WHEEL = Wheel(np.arange(1, 10), np.arange(1.0, 10))


def genes_of(*segments):
    (row,) = subsets(np.array([segments]))
    return row[row >= 0].tolist()


def written(node):
    return node.symbol + (f"({','.join(map(written, node.children))})" if node.children else "")


def leaves(node):
    return set().union(*map(leaves, node.children)) if node.children else {int(node.symbol[1:])}


def test_the_papers_chromosome():
    segment = parse("+/Qa2a1a5a6a3")
    assert written(expression_tree(segment)) == "+(/(a2,a1),Q(a5))"
    assert genes_of(segment) == [1, 2, 5]


def test_the_papers_lengths():
    assert tail_length(3) == 4
    assert random_population(WHEEL, np.random.default_rng(0), 5, 1, 3).shape == (5, 1, 7)


def test_a_gene_counts_once_and_a_terminal_root_ends_the_tree():
    assert genes_of(parse("+a1a1a2a3"), parse("a4+a5a6a7")) == [1, 4]


@pytest.mark.parametrize("seed", range(5))
def test_every_operator_keeps_chromosomes_readable(seed):
    rng = np.random.default_rng(seed)
    first, second = random_population(WHEEL, rng, 60, 2, 6).reshape(2, 30, 2, 13)
    stretch = operators.random_stretches(rng, 30, 13, 5)
    for population in [
        first,
        operators.guided_mutation(first, WHEEL, rng, skip=seed),
        operators.random_mutation(first, WHEEL, rng, 0.5),
        operators.guided_recombination(first, second, WHEEL, stretch),
        *operators.exchange(first, second, stretch[:, None]),
    ]:
        assert (population[..., 6:] >= 0).all()
        for chromosome in population:
            from_trees = set().union(*(leaves(expression_tree(each)) for each in chromosome))
            assert genes_of(*chromosome) == sorted(from_trees)


def test_the_wheel_draws_by_weight():
    drawn = np.bincount(WHEEL.spin(np.random.default_rng(0), 100_000)) / 100_000
    np.testing.assert_allclose(drawn, np.arange(10) / 45, atol=0.005)


def test_the_terminal_set_favours_heavy_genes():
    wheel = Wheel(np.arange(1000), np.repeat([1.0, 50], 500)).narrowed(
        np.random.default_rng(0), 300
    )
    assert np.mean(wheel.genes >= 500) > 0.9


def test_figure_2_replaces_the_weakest_terminal_by_a_function_or_a_heavier_one():
    parents = np.array([[parse("+a1*a9a5a3a7")]] * 500)
    mutants = operators.guided_mutation(parents, WHEEL, np.random.default_rng(0))
    assert np.flatnonzero((mutants != parents).any(axis=(0, 1))).tolist() == [1]
    assert set(mutants[:, 0, 1]) == {-5, -4, -3, -2, -1, *range(2, 10)}


def test_mutation_moves_on_to_the_next_weakest_and_puts_no_function_in_a_tail():
    parents = np.array([[parse("+a1*a9a5a3a7")]] * 500)  # a3 is weaker than a5, but not expressed
    mutants = operators.guided_mutation(parents, WHEEL, np.random.default_rng(0), skip=1)
    assert np.flatnonzero((mutants != parents).any(axis=(0, 1))).tolist() == [4]
    assert set(mutants[:, 0, 4]) == {6, 7, 8, 9}


def test_figure_3_exchanges_positions_0_to_2():
    one, two = operators.exchange(parse("+a1*a2a3a4a5"), parse("Q-a6a7a8a9a9"), np.arange(7) <= 2)
    assert one.tolist() == parse("Q-a6a2a3a4a5").tolist()
    assert two.tolist() == parse("+a1*a7a8a9a9").tolist()


@pytest.mark.parametrize(("child_fitness", "kept"), [(0.85, True), (0.8, False), (0.75, False)])
def test_figure_4_keeps_a_child_only_if_it_beats_both_parents(child_fitness, kept):
    fitter = np.array([parse("+a5a6"), parse("+a1a2")])
    weaker = np.array([parse("+a8a9"), parse("a3a9a9")])
    child = np.array([fitter[0], weaker[0]])
    known = {fitter.tobytes(): 0.8, weaker.tobytes(): 0.7, child.tobytes(): child_fitness}

    def score(chromosomes, at_least):
        values = np.array([known.get(each.tobytes(), 0.1) for each in chromosomes])
        return np.where(values >= at_least, values, -np.inf)

    population = Population(np.array([weaker, fitter]), score, WHEEL, np.random.default_rng(0))
    population.recombine_guided(rate=0.5)
    np.testing.assert_array_equal(population.chromosomes, [weaker, child if kept else fitter])
