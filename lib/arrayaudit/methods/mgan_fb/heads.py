"""The classifier that is fitted on the trained discriminator's features."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

from arrayaudit.methods.mgan_fb.sizes import LATENT


def code(features: np.ndarray) -> np.ndarray:
    return features[:, :LATENT]


def margins(features: np.ndarray) -> np.ndarray:
    """Each class's logit less the best other class's. A tree can't cut obliquely, and these can."""
    logits = features[:, LATENT:-1]
    second, best = np.sort(logits, axis=1)[:, -2:, None].swapaxes(0, 1)
    return logits - np.where(logits == best, second, best)


def fit_head(
    kind: str, features: np.ndarray, codes: np.ndarray, rng: np.random.Generator
) -> Pipeline:
    """A new sample's features lie nearer the mean than those that the network was trained on.

    So the head sees each sample twice, faded toward the mean by a random share.
    """
    features, mean = np.tile(features, (2, 1)), features.mean(axis=0)
    faded = mean + (features - mean) * rng.random((len(features), 1))
    seed = rng.integers(2**31)
    reads, classifier = {
        "tree": (
            margins,
            DecisionTreeClassifier(min_samples_leaf=min(20, len(faded) // 10), random_state=seed),
        ),
        "tree on code": (code, DecisionTreeClassifier(min_samples_leaf=5, random_state=seed)),
        "bp": (code, MLPClassifier(32, solver="lbfgs", alpha=1, max_iter=50, random_state=seed)),
    }[kind]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return make_pipeline(FunctionTransformer(reads), classifier).fit(faded, np.tile(codes, 2))
