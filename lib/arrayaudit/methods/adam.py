"""Adam as a pure function. Under TensorFlow, Keras's optimisers have no stateless form."""

from typing import Any, NamedTuple

from arrayaudit.methods.backend import ops

DECAY_OF_SQUARES, EPSILON = 0.999, 1e-7


class Adam(NamedTuple):
    """A list of weights, with the optimiser's memory of them."""

    weights: list[Any]
    momenta: list[Any]
    squares: list[Any]
    steps: Any

    @classmethod
    def start(cls, weights: list[Any]) -> "Adam":
        zeros = [ops.zeros_like(weight) for weight in weights]
        return cls(list(weights), zeros, list(zeros), ops.zeros(()))

    def step(self, gradients: list[Any], learning_rate: Any, momentum: float = 0.9) -> "Adam":
        steps, kept = self.steps + 1, DECAY_OF_SQUARES
        rate = learning_rate * ops.sqrt(1 - kept**steps) / (1 - momentum**steps)
        momenta = [
            m + (1 - momentum) * (g - m) for m, g in zip(self.momenta, gradients, strict=True)
        ]
        squares = [
            s + (1 - kept) * (g * g - s) for s, g in zip(self.squares, gradients, strict=True)
        ]
        weights = [
            w - rate * m / (ops.sqrt(s) + EPSILON)
            for w, m, s in zip(self.weights, momenta, squares, strict=True)
        ]
        return Adam(weights, momenta, squares, steps)
