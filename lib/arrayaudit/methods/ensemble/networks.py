"""Train a whole stack of networks as one Keras model, in one call to the device."""

from functools import lru_cache
from typing import Any

import numpy as np

from arrayaudit.methods.adam import Adam
from arrayaudit.methods.backend import Compiled, keras, ops
from arrayaudit.methods.ensemble.perceptrons import Weights

# Samples are padded to a multiple of this, so that folds of nearly one size share a trace.
BLOCK = 16


class StackedNetworks(keras.Model):
    """The networks share no weight, and the loss is the sum of theirs, so each learns alone."""

    def __init__(self, shapes: tuple[tuple[int, ...], ...]) -> None:
        super().__init__()
        self.stacks = [self.add_weight(shape=shape, initializer="zeros") for shape in shapes]
        self.built = True
        self.train = Compiled(self._train)

    def call(self, inputs: Any) -> Any:
        return Weights(*self.stacks).logits(inputs, ops)

    def _train(
        self,
        start: list[Any],
        inputs: Any,
        targets: Any,
        shares: Any,
        steps: Any,
        rate: Any,
        decay: Any,
    ) -> list[Any]:
        def loss(weights: list[Any]) -> Any:
            logits, _ = self.stateless_call(weights, [], inputs)
            if logits.shape[1] == 1:
                errors = ops.softplus(logits) - targets * logits
            else:
                errors = -targets * ops.log_softmax(logits, axis=1)
            size = ops.sum(ops.square(weights[0])) + ops.sum(ops.square(weights[2]))
            return ops.sum(shares * errors) + decay / 2 * size

        def step(_: Any, adam: Adam) -> Adam:
            return adam.step(ops.grad(loss)(adam.weights), rate)

        return ops.fori_loop(0, steps, step, Adam.start(start)).weights


stacked_networks = lru_cache(maxsize=32)(StackedNetworks)


def train(
    start: Weights,
    inputs: np.ndarray,
    codes: np.ndarray,
    counts: np.ndarray,
    steps: int,
    learning_rate: float,
    weight_decay: float,
) -> Weights:
    """Full-batch Adam on each network's mean cross-entropy, plus ``weight_decay`` |W|² / 2.

    ``inputs`` is networks x features x samples; ``counts``, how often each network sees a sample.
    """
    # A resample leaves out about a third of the samples, so those need not be computed.
    width = -(-np.count_nonzero(counts, axis=1).max() // BLOCK) * BLOCK
    seen_first = np.argsort(counts == 0, axis=1, kind="stable")[:, None, :width]
    outputs = start.output.shape[1]
    targets = codes == (np.arange(outputs)[:, None] + (outputs == 1))
    shares = counts / counts.sum(axis=1, keepdims=True)
    padding = (0, 0), (0, 0), (0, width - seen_first.shape[2])
    batch = [
        np.pad(np.take_along_axis(array, seen_first, axis=2), padding).astype(np.float32)
        for array in (inputs, targets[None], shares[:, None])
    ]
    model = stacked_networks(tuple(array.shape for array in start))
    schedule = np.int32(steps), np.float32(learning_rate), np.float32(weight_decay)
    return Weights(*model.train(list(start), *batch, *schedule))
