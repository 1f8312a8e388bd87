"""Drawings of GSP's chromosomes and expression trees."""

from collections.abc import Iterator, Mapping
from itertools import count

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from arrayaudit.methods.gsp.chromosome import Node, expressed, head_length, symbol
from arrayaudit.reporting.theme import BLACK, GREY, RED

FUNCTION_FILL, TERMINAL_FILL = "#FBE3B0", "#CDE6F7"


def draw_chromosomes(
    axes: Axes, rows: Mapping[str, np.ndarray], marks: Mapping[str, np.ndarray] | None = None
) -> None:
    """One labelled row per chromosome. Unexpressed elements are pale, and marked ones ringed."""
    for line, (label, chromosome) in enumerate(rows.items()):
        length, live = chromosome.shape[1], expressed(chromosome)
        marked = (marks or {}).get(label, np.zeros_like(live))
        axes.text(-0.3, line + 0.35, label, ha="right", va="center")
        for (segment, position), element in np.ndenumerate(chromosome):
            x = segment * (length + 0.7) + position + 0.15 * (position >= head_length(chromosome))
            is_live, is_marked = live[segment, position], marked[segment, position]
            fill = (FUNCTION_FILL if element < 0 else TERMINAL_FILL) if is_live else "white"
            edge = {"ec": RED, "lw": 2.5, "zorder": 2} if is_marked else {"ec": GREY, "lw": 1}
            axes.add_patch(Rectangle((x, line), 1, 0.7, fc=fill, **edge))  # type: ignore[arg-type]
            colour = BLACK if is_live else GREY
            axes.text(x + 0.5, line + 0.35, symbol(element), ha="center", va="center", color=colour)
    axes.autoscale_view()
    axes.set_ylim(len(rows) - 0.2, -0.1)
    axes.axis("off")


def draw_tree(axes: Axes, root: Node) -> None:
    _draw_node(axes, root, 0, count())
    axes.margins(0.2)
    axes.axis("off")


def _draw_node(axes: Axes, node: Node, depth: int, leaves: Iterator[int]) -> float:
    below = [_draw_node(axes, child, depth + 1, leaves) for child in node.children]
    x = float(np.mean(below)) if below else next(leaves)
    for child_x in below:
        axes.plot([x, child_x], [-depth, -depth - 1], color=GREY, zorder=1)
    axes.scatter(x, -depth, s=700, c=FUNCTION_FILL if below else TERMINAL_FILL, ec=GREY, zorder=2)
    axes.text(x, -depth, node.symbol, ha="center", va="center")
    return x
