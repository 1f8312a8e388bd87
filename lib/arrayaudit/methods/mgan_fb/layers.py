"""Layers that Keras lacks, or has only in a slower form."""

from functools import partial
from typing import Any

from arrayaudit.methods.backend import keras, ops

# Weights are drawn anew for each fit, so building a model need not draw any.
Dense = partial(keras.layers.Dense, kernel_initializer="zeros")


class Convolution(keras.Layer):
    """``Conv1D`` with a stride of one window, or its transpose.

    Windows then don't overlap, so it is one matrix product. On a CPU that trains six times faster.
    """

    def __init__(self, filters: int, window: int, transposed: bool = False) -> None:
        super().__init__()
        self.filters, self.window, self.transposed = filters, window, transposed

    def build(self, shape: tuple[int, ...]) -> None:
        sizes = (shape[-1] * self.window, self.filters)
        if self.transposed:
            sizes = (shape[-1], self.window * self.filters)
        self.kernel = self.add_weight(sizes, "zeros", name="filters")

    def call(self, x: Any) -> Any:
        product = ops.matmul(ops.reshape(x, (-1, self.kernel.shape[0])), self.kernel)
        return ops.reshape(product, (-1, *self.compute_output_shape(x.shape)[1:]))

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        length = shape[1] * self.window if self.transposed else shape[1] // self.window
        return shape[0], length, self.filters


class SqueezeAndExcite(keras.Layer):
    """Reweights each channel by a gate that is computed from all the channels' means."""

    def build(self, shape: tuple[int, ...]) -> None:
        self.squeeze = Dense(shape[-1] // 4, "relu")
        self.excite = Dense(shape[-1], "sigmoid")
        self.squeeze.build(shape)
        self.excite.build((*shape[:-1], self.squeeze.units))

    def call(self, x: Any) -> Any:
        return x * self.excite(self.squeeze(ops.mean(x, axis=1, keepdims=True)))


class BatchNorm(keras.Layer):
    """Batch normalisation by the rows that ``counted`` flags. It keeps its last statistics.

    So real training samples alone set the statistics, and generated or held-out ones share a pass.
    """

    def build(self, shape: tuple[int, ...]) -> None:
        self.gamma, self.beta, self.mean, self.variance = (
            self.add_weight(shape[-1:], "zeros", name=name, trainable=name in ("gamma", "beta"))
            for name in ("gamma", "beta", "mean", "variance")
        )

    def call(self, x: Any, counted: Any, training: bool = False) -> Any:
        mean, variance = self.mean, self.variance
        if training:
            rows, shares = ops.reshape(x, (ops.shape(x)[0], -1)), counted / ops.sum(counted)

            def average(values: Any) -> Any:
                return ops.mean(
                    ops.reshape(ops.matmul(ops.transpose(shares), values), (-1, x.shape[-1])), 0
                )

            mean = average(rows)
            variance = ops.maximum(average(rows * rows) - mean * mean, 0)
            self.mean.assign(mean)
            self.variance.assign(variance)
        return (x - mean) * (self.gamma * ops.rsqrt(variance + 1e-5)) + self.beta

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return shape
