"""Measures that treat each class alike, from a repeat's predictions pooled over its folds."""

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import rankdata

from arrayaudit.evaluation.metrics import RUN, per_sample

LEAST_PROBABILITY = 0.001
SHARPNESS = np.geomspace(0.03, 100, 36)


def pooled_scores(folds: pd.DataFrame) -> pd.DataFrame:
    """Samples x classes, indexed by true class. A class that a fold never saw scores lowest."""
    parts = [pd.DataFrame(fold.scores, fold.truth, fold.classes) for fold in folds.itertuples()]
    scores = pd.concat(parts)
    return scores.reindex(columns=scores.index.unique().sort_values()).fillna(-np.inf)


def balanced_accuracy(folds: pd.DataFrame) -> pd.Series:
    """For each repeat: the mean of its classes' recalls, in percent."""
    recalls = per_sample(folds).groupby([*RUN, "truth"], sort=False)["correct"].mean()
    return 100 * recalls.groupby(RUN, sort=False).mean()


def gives_probabilities(folds: pd.DataFrame) -> bool:
    scores = np.array(folds["scores"].iloc[0])
    return bool(scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1, atol=1e-4))


def log_loss(folds: pd.DataFrame) -> float:
    """Of one repeat's folds, in nats. No probability counts as less than ``LEAST_PROBABILITY``.

    Decision values go through a softmax, as sharp as suits the repeat's other folds best.
    """
    as_given = gives_probabilities(folds)
    losses = []
    for fold in folds.itertuples():
        scores, is_true = np.array(fold.scores), np.equal.outer(fold.truth, fold.classes)
        chances = scores[None] if as_given else softmax(SHARPNESS[:, None, None] * scores, axis=2)
        losses.append(-np.log(np.maximum((chances * is_true).sum(2), LEAST_PROBABILITY)).sum(1))
    best = (np.sum(losses, axis=0) - losses).argmin(axis=1)
    return np.array(losses)[np.arange(len(best)), best].sum() / folds["test"].map(len).sum()


def per_class(folds: pd.DataFrame) -> pd.DataFrame:
    """One row per class and repeat, with that class against the rest."""
    rows = []
    for names, run in folds.groupby(RUN, sort=False):
        scores, predicted = pooled_scores(run), np.concatenate(run["predicted"].tolist())
        for label, score in scores.items():
            member, called = scores.index == label, predicted == label
            size, hits = member.sum(), np.sum(member & called)
            pairs_won = rankdata(score)[member].sum() - size * (size + 1) / 2
            measures = {
                "class": label,
                "size": size,
                "recall": hits / size,
                "specificity": np.mean(~called[~member]),
                "F1": 2 * hits / (size + called.sum()),
                "AUC": pairs_won / size / np.sum(~member),
            }
            rows.append(dict(zip(RUN, names, strict=True)) | measures)
    return pd.DataFrame(rows)


def over_classes(classes: pd.DataFrame) -> pd.DataFrame:
    """One row per repeat, in percent, from the rows of ``per_class``.

    "G-mean" is MGAN-FB's Eq. 15, over recall x specificity; "usual G-mean" is over recall alone.
    """

    def summary(run: pd.DataFrame) -> pd.Series:
        measures = {
            "accuracy": np.average(run["recall"], weights=run["size"]),
            "F1": run["F1"].mean(),
            "G-mean": np.prod(run["recall"] * run["specificity"]) ** (1 / len(run)),
            "usual G-mean": np.prod(run["recall"]) ** (1 / len(run)),
            "AUC": run["AUC"].mean(),
        }
        return 100 * pd.Series(measures)

    return classes.groupby(RUN, sort=False).apply(summary, include_groups=False).reset_index()
