"""Kinds of picture that several notebooks share."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arrayaudit.reporting.theme import BLACK, GREY, colours

MARKERS = "osD^vPX<>p*h"
PROTOCOL_MARKERS = {"published": "o", "as published": "s", "leak-free": "D"}


def panels(
    titles: Sequence[str], columns: int = 3, size: tuple[float, float] = (3.3, 2.6)
) -> tuple[Figure, dict[str, Axes]]:
    """A grid with one titled panel per name."""
    columns = min(columns, len(titles))
    rows = -(-len(titles) // columns)
    figure = plt.figure(figsize=(max(size[0] * columns, 6), size[1] * rows + 0.5))
    return figure, {
        title: figure.add_subplot(rows, columns, place, title=title)
        for place, title in enumerate(titles, start=1)
    }


def shared_legend(figure: Figure, columns: int = 5) -> None:
    """One legend under the figure, in place of each panel's own."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
        if legend := axes.get_legend():
            legend.remove()
    figure.legend(
        list(entries.values()),
        list(entries),
        loc="outside lower center",
        ncols=columns,
        frameon=False,
    )


def dot_plot(
    axes: Axes, table: pd.DataFrame, label: str, intervals: pd.DataFrame | None = None
) -> None:
    """A line per row of ``table``, with a dot for each column's value.

    ``intervals`` has the same rows, and under "low" and "high" some of the same columns.
    """
    rows, spread = np.arange(len(table)), 0.13 if intervals is None else 0.22
    if intervals is None:
        axes.hlines(rows, table.min(axis=1), table.max(axis=1), color="0.8", zorder=1)
    # Equal values would hide each other, so each column sits a little lower than the last.
    offsets = np.linspace(-spread, spread, table.shape[1]) if table.shape[1] > 1 else [0]
    styles = zip(colours(table.columns).items(), MARKERS, offsets, strict=False)
    for (column, colour), marker, offset in styles:
        if intervals is not None and column in intervals["low"]:
            ends = intervals["low"][column], intervals["high"][column]
            axes.hlines(rows + offset, *ends, color=colour, lw=1.2)
        axes.scatter(
            table[column],
            rows + offset,
            color=colour,
            marker=PROTOCOL_MARKERS.get(column, marker),
            label=column,
            zorder=2,
        )
    axes.set_yticks(rows, map(str, table.index))
    axes.set(xlabel=label, ylim=(len(table) - 0.5, -0.5))


def dot_panels(tables: Mapping[str, pd.DataFrame], label: str = "accuracy (%)") -> Figure:
    """A ``dot_plot`` for each titled table, with one legend."""
    height = 0.33 * max(map(len, tables.values())) + 0.9
    figure, axes = panels(list(tables), size=(7 if len(tables) == 1 else 3.7, height))
    for title, table in tables.items():
        dot_plot(axes[title], table, label)
    shared_legend(figure)
    return figure


def rank_diagram(axes: Axes, ranks: pd.Series, gap: float) -> None:
    """A critical-difference diagram: a bar joins mean ranks that are less than ``gap`` apart."""
    from scikit_posthocs import critical_difference_diagram  # slow to import

    alike = ranks.apply(lambda one: (ranks - one).abs() < gap).astype(float)
    critical_difference_diagram(ranks, alike, ax=axes, color_palette=colours(ranks.index))


def flowchart(
    axes: Axes,
    boxes: Mapping[str, tuple[float, float]],
    arrows: Sequence[tuple[int, int] | tuple[int, int, str]],
) -> None:
    """Boxes of text at (x, y). An arrow joins two boxes by their numbers, and may have a label."""
    frame = {"boxstyle": "round,pad=0.5", "fc": "#CDE6F7", "ec": GREY}
    drawn = [
        axes.text(*at, text, ha="center", va="center", bbox=frame) for text, at in boxes.items()
    ]
    places = np.array(list(boxes.values()), dtype=float)
    for start, end, *label in arrows:
        ends = {"patchA": drawn[start].get_bbox_patch(), "patchB": drawn[end].get_bbox_patch()}
        style = {"arrowstyle": "-|>", "color": BLACK} | ends
        axes.annotate("", tuple(places[end]), tuple(places[start]), arrowprops=style, zorder=4)
        middle = tuple((places[start] + places[end]) / 2)
        level = places[start, 1] == places[end, 1]
        look: dict[str, Any] = {
            "textcoords": "offset points",
            "style": "italic",
            "ha": "center" if level else "left",
        }
        axes.annotate("".join(label), middle, (0 if level else 4, 3), **look)
    axes.set(xlim=(places[:, 0].min() - 0.5, places[:, 0].max() + 0.5))
    axes.set(ylim=(places[:, 1].max() + 0.4, places[:, 1].min() - 0.4))
    axes.axis("off")
