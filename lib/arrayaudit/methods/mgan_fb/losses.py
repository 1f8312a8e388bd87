"""The paper's four losses, with signs such that each one is to be lowered."""

from typing import Any

from arrayaudit.methods.backend import ops


def _distance(a: Any, b: Any) -> Any:
    return ops.sqrt(ops.sum(ops.square(a - b), axis=-1) + 1e-12)  # so that 0 has a gradient


def encoding_loss(code: Any, recoded: Any) -> Any:
    """Eq. 1: the distance between a sample's code and its generated copy's."""
    return ops.mean(_distance(code, recoded))


def reconstruction_loss(real: Any, generated: Any) -> Any:
    """Eq. 2: the L1 distance between a sample and its generated copy."""
    return ops.mean(ops.sum(ops.abs(real - generated), axis=-1))


def discrimination_loss(real_features: Any, generated_features: Any, one_hot: Any) -> Any:
    """Eq. 4: the distance from a sample's features to the mean of its class's generated ones."""
    same_class = ops.matmul(one_hot, ops.transpose(one_hot))
    means = ops.matmul(same_class, generated_features) / ops.sum(same_class, axis=1, keepdims=True)
    return ops.mean(_distance(real_features, means))


def classification_loss(one_hot: Any, logits: Any) -> Any:
    """Eq. 7: the cross-entropy over the classes and "fake"."""
    return -ops.mean(ops.sum(one_hot * ops.log_softmax(logits), axis=-1))
