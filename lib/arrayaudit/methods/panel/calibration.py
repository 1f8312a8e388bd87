"""Turn held-out scores into probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax


def calibrate(scores: np.ndarray, codes: np.ndarray, shares: np.ndarray) -> tuple[float, float]:
    """The a and b for which softmax(a scores + b log shares) best fits the classes ``codes``.

    Scores that say nothing get a near 0 and b near 1, which leaves the classes' shares.
    """
    # As in Platt's scaling, n right calls out of n are worth less than certainty.
    doubt = 1 / (len(codes) + 2)
    targets = (1 - doubt) * np.eye(len(shares))[codes] + doubt * shares
    spread = float(np.ptp(scores, axis=1).mean()) or 1.0
    parts = np.stack([scores / spread, np.broadcast_to(np.log(shares), scores.shape)])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(weights[0] * parts[0] + weights[1] * parts[1], axis=1)
        return -np.sum(targets * logs), ((np.exp(logs) - targets) * parts).sum(axis=(1, 2))

    sharpness, prior = minimize(loss, [3, 0], jac=True, bounds=[(0.01, 1000), (0, 1)], tol=1e-6).x
    return sharpness / spread, prior
