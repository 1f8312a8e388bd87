"""Each method's fitted state as named arrays, and its probabilities or votes from them.

The names are part of the saved format, in docs/models.md. An estimator's attributes are not.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from scipy.special import softmax

from arrayaudit.methods.panel.scaling import Scaling

Arrays = dict[str, np.ndarray]


class Form(NamedTuple):
    """``export`` gives the columns that are read, and the arrays. ``scores`` takes the columns."""

    export: Callable[[Any], tuple[np.ndarray, Arrays]]
    scores: Callable[[Arrays, np.ndarray], np.ndarray]
    gives_probabilities: bool = True


def _export_panel(model: Any) -> tuple[np.ndarray, Arrays]:
    return model.genes_, model.scaling_._asdict() | {
        "weights": model.coef_,
        "bias": model.intercept_,
    }


def _panel_scores(saved: Arrays, X: np.ndarray) -> np.ndarray:
    scaling = Scaling(float(saved["cofactor"]), saved["mean"], saved["deviation"])
    return softmax(scaling(X) @ saved["weights"].T + saved["bias"], axis=1)


def _export_gsp(model: Any) -> tuple[np.ndarray, Arrays]:
    selector, _, scaler, svm = model
    sign = -1 if len(svm.classes_) == 2 else 1  # scikit-learn turns a single duel round
    duels = {"weights": sign * svm.coef_, "bias": sign * svm.intercept_}
    return selector.get_support(indices=True), {
        "mean": scaler.mean_,
        "deviation": scaler.scale_,
    } | duels


def _gsp_scores(saved: Arrays, X: np.ndarray) -> np.ndarray:
    wins = (X - saved["mean"]) / saved["deviation"] @ saved["weights"].T + saved["bias"] > 0
    classes = round((1 + (1 + 8 * wins.shape[1]) ** 0.5) / 2)
    return np.eye(classes)[np.where(wins, *np.triu_indices(classes, 1))].sum(axis=1)


def _export_ensemble(model: Any) -> tuple[np.ndarray, Arrays]:
    (committee,) = model.committees_
    arrays = committee.weights._asdict()
    for number, view in enumerate(committee.views):
        parts = view.projection._asdict() | {"centre": view.mean, "scale": view.scale}
        arrays |= {f"view{number}_{name}": array for name, array in parts.items()}
    return np.arange(model.n_features_in_), arrays


def _ensemble_scores(saved: Arrays, X: np.ndarray) -> np.ndarray:
    from arrayaudit.methods.ensemble.classifier import BATCH
    from arrayaudit.methods.ensemble.committee import Committee, Inputs
    from arrayaudit.methods.ensemble.perceptrons import Weights
    from arrayaudit.methods.ensemble.projections import Components, GeneChoice

    views, kinds = [], cast(list[Any], [GeneChoice, Components, GeneChoice])
    for number, kind in enumerate(kinds):
        *parts, centre, scale = (
            saved[f"view{number}_{name}"] for name in [*kind._fields, "centre", "scale"]
        )
        views.append(Inputs(kind(*parts), centre, scale))
    members = np.empty((len(views[0].mean), 0))
    committee = Committee(views, Weights(*(saved[name] for name in Weights._fields)), members)
    batches = (X[first : first + BATCH] for first in range(0, len(X), BATCH))
    return np.vstack([committee.confidence(batch).mean(axis=(0, 1)) for batch in batches])


def _export_mgan_fb(model: Any) -> tuple[np.ndarray, Arrays]:
    (bundler, scaler), tree = model.scaler_, model.head_[-1].tree_
    weights, statistics = model.discriminator_
    arrays = {
        "bundle_genes": np.concatenate(bundler.bundles_),
        "bundle_sizes": np.array([len(genes) for genes in bundler.bundles_]),
        "bundle_low": bundler.low_,
        "bundle_range": bundler.range_,
        "scale": scaler.scale_,
        "shift": scaler.min_,
        **model.standardiser_._asdict(),
        **{f"weights{number:02}": array for number, array in enumerate(weights)},
        **{f"statistics{number:02}": array for number, array in enumerate(statistics)},
        "tree_children": np.array([tree.children_left, tree.children_right]),
        "tree_feature": tree.feature,
        "tree_threshold": tree.threshold,
        "tree_shares": tree.value[:, 0],
    }
    return np.arange(model.n_features_in_), arrays


def _mgan_fb_scores(saved: Arrays, X: np.ndarray) -> np.ndarray:
    from arrayaudit.methods.mgan_fb.bundling import FeatureBundler
    from arrayaudit.methods.mgan_fb.classifier import MGANFBClassifier
    from arrayaudit.methods.mgan_fb.standardiser import Standardiser

    bundler, model = FeatureBundler(), MGANFBClassifier()
    bundler.bundles_ = [
        genes.tolist()
        for genes in np.split(saved["bundle_genes"], np.cumsum(saved["bundle_sizes"])[:-1])
    ]
    bundler.floor_, bundler.low_, bundler.range_ = (
        -np.inf,
        saved["bundle_low"],
        saved["bundle_range"],
    )
    model.classes_, model.head_ = np.arange(saved["tree_shares"].shape[1]), _Tree(saved)
    model.standardiser_ = Standardiser(saved["mean"], saved["gain"])
    model.discriminator_ = tuple(
        [saved[name] for name in sorted(saved) if name.startswith(part)]
        for part in ("weights", "statistics")
    )
    return model._scores(np.clip(bundler.transform(X) * saved["scale"] + saved["shift"], -1, 1))


class _Tree(NamedTuple):
    saved: Arrays

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        from arrayaudit.methods.mgan_fb.heads import margins

        children, feature, threshold = (
            self.saved[f"tree_{name}"] for name in ("children", "feature", "threshold")
        )
        values, node = margins(features).astype(np.float32), np.zeros(len(features), int)
        for _ in threshold:  # no path is longer, even in a damaged file
            goes_right = values[np.arange(len(node)), feature[node]] > threshold[node]
            node = np.where(children[0, node] < 0, node, children[goes_right.astype(int), node])
        return self.saved["tree_shares"][node]


FORMS = {
    "panel": Form(_export_panel, _panel_scores),
    "gsp": Form(_export_gsp, _gsp_scores, gives_probabilities=False),
    "ensemble": Form(_export_ensemble, _ensemble_scores),
    "mgan_fb": Form(_export_mgan_fb, _mgan_fb_scores),
}
