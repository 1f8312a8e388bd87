"""Choose a panel gene by gene, for a shrunken linear discriminant. See docs/panel.md."""

import numpy as np

from arrayaudit.methods.panel.training import Linear, Training, largest, weighted_gram

CANDIDATES, TEACHER_GENES = 3000, 3000
TEACHER_PENALTY = 0.1
# The share of the covariance between genes that is ignored, in choosing them and in the last fit.
SHRINK_TO_CHOOSE, SHRINK_TO_FIT = 0.4, 0.3
# Of the typical within-class variance, added to every gene's.
VARIANCE_FLOOR = 0.1
# Two classes at a squared distance d are confused about as often as exp(-d / FALL_OFF).
FALL_OFF = 12
TWIN_CORRELATION = 0.9999


def fit_panel(training: Training, size: int) -> Linear:
    """Its genes are in the order in which they were chosen."""
    samples, classes = training.one_hot.shape
    freedom = max(samples - classes, 1)
    between = training.shares @ training.means**2
    within = np.maximum(training.varies - between, 0) * np.float32(samples / freedom)
    typical = np.median(within[training.varies]) if training.varies.any() else 1
    variance = within + np.float32(max(VARIANCE_FLOOR * typical, 1e-3))

    means = _distilled_means(training, between) * np.sqrt(training.trust)
    merit = np.where(training.varies, means**2 / variance, -1)
    pool = largest(merit, max(CANDIDATES // classes, 2 * size))
    pool = pool[training.varies[pool]] if training.varies.any() else pool[:1]
    values = training.values.take(pool, axis=1)
    residuals = (values - training.means.take(pool, axis=1)[training.codes]) / np.float32(
        freedom**0.5
    )
    chosen = _choose(
        values, residuals, means.take(pool, axis=1), variance[pool], training.sizes, size
    )

    genes, residuals = pool[chosen], residuals[:, chosen].astype(float)
    covariance = (1 - SHRINK_TO_FIT) * residuals.T @ residuals
    np.fill_diagonal(covariance, variance[genes])
    centres = training.means[:, genes].T
    weights = np.linalg.solve(covariance, centres)
    return training.model(genes, weights, np.log(training.shares) - (centres * weights).sum(0) / 2)


def _distilled_means(training: Training, between: np.ndarray) -> np.ndarray:
    """Class means, from the labels and from what a many-gene ridge calls each left-out sample.

    A gene that fits the labels by luck does not also follow that teacher.
    """
    genes = largest(between, TEACHER_GENES)
    gram = weighted_gram(training.values.take(genes, axis=1), between[genes])
    size = np.trace(gram) / len(gram) or 1.0
    # The large constant is an intercept with next to no penalty.
    inverse = np.linalg.inv(gram + size * (1000 + TEACHER_PENALTY * np.eye(len(gram))))
    labels = training.one_hot
    taught = labels - inverse @ labels / np.diag(inverse)[:, None]
    targets = labels + taught - (labels + taught).mean(axis=0)
    # Scaled so that a gene that is the class's own flag keeps its mean.
    agreement = np.maximum(
        (targets * labels).sum(axis=0) / (1 - training.shares), training.sizes / 2
    )
    return (targets / agreement).T.astype(np.float32) @ training.values


def _choose(
    values: np.ndarray,
    residuals: np.ndarray,
    means: np.ndarray,
    variance: np.ndarray,
    sizes: np.ndarray,
    count: int,
) -> list[int]:
    """Add the gene that most lowers the confusion summed over pairs of classes.

    Each gene's means and variance are kept net of the genes so far, by a growing Cholesky factor.
    So a redundant gene gains little, and pairs that are apart already count for little.
    """
    first, second = np.triu_indices(len(sizes), 1)
    stakes = np.sqrt(sizes[first] * sizes[second]).astype(np.float32)
    contrasts = np.subtract(*np.eye(len(sizes), dtype=np.float32)[[first, second]])
    distances = np.zeros(len(first), np.float32)
    gains = np.empty((len(first), len(variance)), np.float32)
    factor = np.zeros((min(count, len(variance)), len(variance)), np.float32)
    is_open, chosen = np.ones(len(variance), bool), []
    for step in range(len(factor)):
        np.matmul(contrasts, means, out=gains)
        gains *= gains
        gains *= -1 / FALL_OFF / variance
        left = (stakes * np.exp((distances.min() - distances) / FALL_OFF)) @ np.exp(
            gains, out=gains
        )
        gene = int(np.where(is_open, left, np.inf).argmin())
        chosen.append(gene)
        distances += (contrasts @ means[:, gene]) ** 2 / variance[gene]
        is_open &= np.abs(values[:, gene] @ values) < TWIN_CORRELATION * len(values)
        is_open[gene] = False
        if not is_open.any():
            break
        covariance = (1 - SHRINK_TO_CHOOSE) * residuals[:, gene] @ residuals
        factor[step] = (covariance - factor[:step, gene] @ factor[:step]) / variance[gene] ** 0.5
        means = means - np.outer(means[:, gene] / variance[gene] ** 0.5, factor[step])
        variance = np.maximum(variance - factor[step] ** 2, 1e-6)
    return chosen
