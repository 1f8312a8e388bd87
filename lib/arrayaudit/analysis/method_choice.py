"""The methods that a user can pick, with what each one costs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from arrayaudit.datasets import Dataset
from arrayaudit.errors import ArrayAuditError
from arrayaudit.methods.gene_statistics import mean_separation
from arrayaudit.methods.inputs import MOST_SAMPLES
from arrayaudit.methods.panel.classifier import LARGEST_PANEL, PanelClassifier

DEFAULT_GENES = 20


def _gsp(genes: int | None) -> Any:
    from arrayaudit import GSPSelector

    return GSPSelector(max_genes=genes).with_classifier()


def _ensemble(_: int | None) -> Any:
    from arrayaudit import EnsembleNetClassifier

    return EnsembleNetClassifier()


def _mgan_fb(_: int | None) -> Any:
    from arrayaudit import MGANFBClassifier

    return MGANFBClassifier()


class Method(NamedTuple):
    """``seconds`` is one fit's rough time, from samples and genes. See docs/speed.md."""

    name: str
    make: Callable[[int | None], Any]
    has_panel: bool
    most_samples: int
    seconds: Callable[[int, int], float]


METHODS = {
    "panel": Method(
        "Panel",
        lambda genes: PanelClassifier(max_genes=genes),
        True,
        MOST_SAMPLES,
        lambda n, p: 0.03 + 2.5e-8 * n * p,
    ),
    "gsp": Method("GSP", _gsp, True, 1000, lambda n, p: 4 * (n / 80) ** 1.7),
    "ensemble": Method("ensemble", _ensemble, False, 2000, lambda n, p: 4e-7 * n * p + 1e-8 * n**3),
    "mgan_fb": Method("MGAN-FB", _mgan_fb, False, 2000, lambda n, p: 2.5e-4 * p * (1 + n / 1000)),
}


def choose(method: str, max_genes: int | str | None) -> tuple[Method, Any]:
    """The method, and its estimator. ``max_genes`` may be "all", or None for the default."""
    if method not in METHODS:
        raise ArrayAuditError(f"Unknown method {method!r}. Valid ones: {', '.join(METHODS)}.")
    chosen = METHODS[method]
    if not chosen.has_panel and max_genes not in (None, "all"):
        raise ArrayAuditError(f"--max-genes is for panel and gsp; {method} uses every gene.")
    if max_genes == "all":
        return chosen, chosen.make(None)
    size = DEFAULT_GENES if max_genes is None else max_genes
    if not isinstance(size, int) or not 1 <= size <= LARGEST_PANEL:
        raise ArrayAuditError(f'--max-genes must be from 1 to {LARGEST_PANEL:,}, or "all".')
    return chosen, chosen.make(size)


def leading_genes(model: Any, data: Dataset) -> tuple[pd.Index, str]:
    """The panel or, of a model that uses every gene, a few to look at; and what they are."""
    genes = data.X.columns
    if isinstance(model, PanelClassifier):
        if model.max_genes is not None:
            return genes[model.ranking_], "The panel, in the order in which its genes were chosen"
        order, why = -np.ptp(model.coef_, axis=0), "weigh most in it"
    elif isinstance(model, Pipeline):
        return genes[model[0].get_support()], "The panel"
    elif hasattr(model, "gene_frequency_"):
        order, why = -model.gene_frequency_.sum(axis=1).to_numpy(), "its members chose most often"
    else:
        values = data.X.fillna(data.X.mean()).fillna(0).to_numpy()
        everyone = np.ones((1, len(values)))
        order = -mean_separation(values, pd.factorize(data.y)[0], everyone)[0]
        why = "differ most between the classes"
    top = genes[np.argsort(order, kind="stable")[:DEFAULT_GENES]]
    return top, f"This model uses every gene. These are the {len(top)} that {why}"
