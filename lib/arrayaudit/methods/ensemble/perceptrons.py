"""A stack of one-hidden-layer networks, as plain arrays, so that predicting needs no Keras."""

from typing import Any, NamedTuple

import numpy as np


class Weights(NamedTuple):
    """The first axis of each array is the network."""

    hidden: Any  # units x features
    hidden_bias: Any
    output: Any  # outputs x units
    output_bias: Any

    def logits(self, inputs: Any, library: Any = np) -> Any:
        """From networks x features x samples. ``library`` is NumPy or ``keras.ops``.

        Two classes have one output unit, which speaks for the second class.
        """
        units = library.tanh(library.matmul(self.hidden, inputs) + self.hidden_bias)
        return library.matmul(self.output, units) + self.output_bias


def random_weights(
    rng: np.random.Generator, networks: int, features: int, units: int, classes: int
) -> Weights:
    """Glorot's uniform weights, and no bias."""

    def layer(outputs: int, inputs: int) -> tuple[np.ndarray, np.ndarray]:
        limit = np.sqrt(6 / (inputs + outputs))
        kernel = rng.uniform(-limit, limit, (networks, outputs, inputs)).astype(np.float32)
        return kernel, np.zeros((networks, outputs, 1), np.float32)

    return Weights(*layer(units, features), *layer(1 if classes == 2 else classes, units))
