"""With no cap on genes: a ridge regression for each class, which leans on that class's markers."""

import numpy as np

from arrayaudit.methods.panel.training import Linear, Training, weighted_gram

# Of a sample's mean squared length.
PENALTY = 0.3


def fit_all_genes(training: Training) -> Linear:
    values, columns = training.values, []
    targets = training.one_hot - training.shares
    # Of two classes, one is the other's opposite.
    for code in range(len(training.sizes) if len(training.sizes) > 2 else 1):
        emphasis = (training.means[code] * training.trust) ** 2
        gram = weighted_gram(values, emphasis)
        ridge = PENALTY * (np.trace(gram) / len(gram) or 1.0) * np.eye(len(gram))
        duals = np.linalg.solve(gram + ridge, targets[:, code]).astype(np.float32)
        columns.append(emphasis * (duals @ values))
    weights = np.column_stack(columns if len(columns) > 1 else [columns[0], -columns[0]])
    return training.model(np.arange(values.shape[1]), weights.astype(float), training.shares)
