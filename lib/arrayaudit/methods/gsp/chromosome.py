"""Head-and-tail chromosomes, and the expression trees that they spell.

A population is an integer array of chromosomes x segments x positions. The paper calls a segment a
"gene"; here a gene is always a transcript. A number from 0 is a terminal (a gene's column), and a
negative one is a function.
"""

import re
from dataclasses import dataclass, field

import numpy as np

from arrayaudit.methods.fitness import as_subsets

FUNCTIONS = {-1: "Q", -2: "+", -3: "-", -4: "*", -5: "/"}
SQUARE_ROOT = -1  # the only function of one argument


@dataclass
class Node:
    symbol: str
    children: list["Node"] = field(default_factory=list)


def tail_length(head_length: int) -> int:
    """t = h (n - 1) + 1, where no function takes more than n = 2 arguments."""
    return head_length + 1


def head_length(chromosomes: np.ndarray) -> int:
    return chromosomes.shape[-1] // 2


def arity(elements: np.ndarray) -> np.ndarray:
    return (elements < 0).astype(np.int8) + (elements < SQUARE_ROOT)


def expressed(chromosomes: np.ndarray) -> np.ndarray:
    """Which positions are in the tree: a segment is read until no argument is wanting."""
    arguments = arity(chromosomes)
    complete = np.cumsum(arguments - 1, axis=-1, dtype=np.int16) < 0
    return np.arange(chromosomes.shape[-1]) <= complete.argmax(axis=-1)[..., None]


def expressed_terminals(chromosomes: np.ndarray) -> np.ndarray:
    return expressed(chromosomes) & (chromosomes >= 0)


def subsets(population: np.ndarray) -> np.ndarray:
    """The genes that each chromosome expresses, as a batch for ``Fitness``."""
    genes = np.where(expressed(population), population, -1)
    return as_subsets(genes.reshape(-1, population.shape[1] * population.shape[2]))


def symbol(element: int) -> str:
    return FUNCTIONS.get(element) or f"a{element}"


def parse(text: str) -> np.ndarray:
    """A segment from the paper's notation, such as ``+/Qa2a1a5a6a3``."""
    codes = {name: code for code, name in FUNCTIONS.items()}
    return np.array([codes.get(word) or int(word[1:]) for word in re.findall(r"a\d+|\S", text)])


def expression_tree(segment: np.ndarray) -> Node:
    """The tree is filled level by level, from left to right."""
    elements = segment[expressed(segment)]
    nodes = [Node(symbol(element)) for element in elements]
    unplaced = iter(nodes[1:])
    for node, arguments in zip(nodes, arity(elements), strict=True):
        node.children = [next(unplaced) for _ in range(arguments)]
    return nodes[0]
