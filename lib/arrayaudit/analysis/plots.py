"""The figures of a user's analysis."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score, roc_curve

from arrayaudit.methods.panel.scaling import fit_scaling
from arrayaudit.reporting.plots import panels
from arrayaudit.reporting.theme import colours

LONGEST_LABEL = 28


def label(name: object) -> str:
    """Short, and with nothing that Matplotlib would read as mathematics or hide."""
    text = " ".join(str(name).split())
    short = text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 10]}...{text[-7:]}"
    return " " * short.startswith("_") + short.replace("$", r"\$")


def roc_curves(scores: pd.DataFrame) -> Figure:
    """From samples x classes, indexed by the true class. Each class is against the rest."""
    figure, axes = panels([""], size=(7.5, max(3.6, 0.2 * scores.shape[1])))
    shown = scores.columns[-1:] if scores.shape[1] == 2 else scores.columns
    for (name, colour), dashes in zip(colours(shown).items(), cycle(["-", "--", "-."])):
        is_member, rank = scores.index == name, scores[name].rank()
        area = roc_auc_score(is_member, rank)
        axes[""].plot(
            *roc_curve(is_member, rank)[:2],
            dashes,
            color=colour,
            label=f"{label(name)}, AUC {area:.2f}",
        )
    axes[""].plot([0, 1], [0, 1], ":", color="0.6")
    axes[""].set(xlabel="false positive rate", ylabel="true positive rate", aspect=1)
    axes[""].legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return figure


def heat_map(X: pd.DataFrame, y: pd.Series) -> Figure:
    """Genes x samples, with the samples by class, and the genes by the class that is highest."""
    z = pd.DataFrame(fit_scaling(X.fillna(X.mean()).fillna(0).to_numpy())[1], columns=X.columns)
    classes = y.to_numpy()
    order, sizes = np.argsort(classes, kind="stable"), y.value_counts().sort_index()
    genes = z.groupby(classes).mean().idxmax().sort_values(kind="stable").index
    figure, axes = panels([""], size=(9, 0.2 * len(genes) + 1.4))
    look = {"cmap": "RdBu_r", "vmin": -2, "vmax": 2, "aspect": "auto", "interpolation": "nearest"}
    image = axes[""].imshow(z[genes].to_numpy()[order].T, **look)  # type: ignore[arg-type]
    ends = sizes.cumsum() - 0.5
    axes[""].vlines(ends.iloc[:-1], -0.5, len(genes) - 0.5, color="black", lw=1)
    slant: dict[str, Any] = (
        {"rotation": 35, "ha": "right"} if sum(map(len, sizes.index)) > 40 else {}
    )
    axes[""].set_xticks(ends - sizes / 2, [label(name) for name in sizes.index], **slant)
    axes[""].set_yticks(range(len(genes)), [label(gene) for gene in genes], fontsize=8)
    axes[""].grid(False)
    figure.colorbar(image, label="z-score", shrink=min(1, 14 / len(genes)))
    return figure
