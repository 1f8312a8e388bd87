"""The rival GANs' networks. The first axis of every weight and activation is the class."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from arrayaudit.methods.adam import Adam
from arrayaudit.methods.backend import Compiled, ops, tree
from arrayaudit.methods.mgan_fb.sizes import LATENT, SLOPE
from arrayaudit.methods.mgan_fb.standardiser import Standardiser

# A kernel, its bias, the next kernel and so on.
Layers = list[Any]
Weights = tuple[Layers, Layers]  # the generating side's, and the discriminator's
WINDOWS, UNITS, FITTING_STEPS = 4, 32, 10


def _dense(x: Any, layers: Layers) -> Any:
    """Dense layers, with a leaky ReLU between each two."""
    x = ops.matmul(x, layers[0]) + layers[1]
    return _dense(ops.leaky_relu(x, SLOPE), layers[2:]) if layers[2:] else x


def _lstm(windows: list[Any], layers: Layers) -> list[Any]:
    """The hidden state after each window. The gates are in Keras's order."""
    recurrent, cell = layers[2], 0.0
    states: list[Any] = []
    for window in windows:
        gates = _dense(window, layers[:2]) + (ops.matmul(states[-1], recurrent) if states else 0.0)
        admit, forget, candidate, emit = ops.split(gates, 4, axis=-1)
        cell = ops.sigmoid(forget) * cell + ops.sigmoid(admit) * ops.tanh(candidate)
        states.append(ops.sigmoid(emit) * ops.tanh(cell))
    return states


def _sample(change: Any, standardise: Standardiser) -> Any:
    """Every class's generator starts at the mean of all classes."""
    return ops.tanh(change + ops.arctanh(0.99 * standardise.mean))


def _residual(x: Any, copy: Any, standardise: Standardiser) -> Any:
    return ops.mean(ops.abs(x - copy) * standardise.gain, axis=-1)


class StackedGAN(ABC):
    def __init__(self) -> None:
        self.train, self.anomaly = Compiled(self._train), Compiled(self._anomaly)

    @abstractmethod
    def _shapes(self, genes: int) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
        """The (inputs, outputs) of each side's kernels."""

    @abstractmethod
    def _judge(self, weights: Weights, standardise: Standardiser, x: Any, z: Any) -> Any:
        """The discriminator's logits for the real samples, and then for as many generated ones."""

    @abstractmethod
    def _oddness(self, weights: Weights, standardise: Standardiser, x: Any) -> list[Any]:
        """The reconstruction error, and the discriminator's part of the score."""

    def first_weights(self, rng: np.random.Generator, genes: int) -> Weights:
        def layer(inputs: int, outputs: int) -> Layers:
            # A layer that writes genes starts near 0, so that no generator starts with noise.
            spread = (0.02 if outputs > 4 * UNITS else 1) / inputs**0.5
            kernel = spread * rng.standard_normal((1, inputs, outputs), np.float32)
            return [kernel, np.zeros((1, 1, outputs), np.float32)]

        generating, judging = (
            [a for shape in side for a in layer(*shape)] for side in self._shapes(genes)
        )
        return generating, judging

    def _train(
        self,
        start: Weights,
        standardise: Standardiser,
        X: Any,
        rows: Any,
        noise: Any,
        steps: Any,
        rates: Any,
    ) -> Weights:
        classes, batch = rows.shape[1:]
        is_real = np.repeat(np.array([1, -1], np.float32), batch)[:, None]

        def loss(generating: Layers, judging: Layers, step: Any, sign: int) -> Any:
            x, z = (
                ops.take(X, ops.take(rows, step, 0), 0),
                ops.repeat(ops.take(noise, step, 0), classes, 0),
            )
            logits = self._judge((generating, judging), standardise, x, z)
            return ops.sum(ops.softplus(-sign * is_real * logits)) / batch

        def one_step(step: Any, sides: tuple[Adam, Adam]) -> tuple[Adam, Adam]:
            weights = [side.weights for side in sides]
            fading = 1 - ops.cast(step, "float32") / ops.cast(
                steps, "float32"
            )  # so that it settles
            return (
                sides[0].step(ops.grad(loss, 0)(*weights, step, -1), fading * rates[0], 0.5),
                sides[1].step(ops.grad(loss, 1)(*weights, step, 1), fading * rates[1], 0.5),
            )

        stacked = tree.map_structure(lambda weight: ops.repeat(weight, classes, 0), start)
        generating, judging = ops.fori_loop(0, steps, one_step, tuple(map(Adam.start, stacked)))
        return generating.weights, judging.weights

    def _anomaly(self, weights: Weights, standardise: Standardiser, x: Any) -> Any:
        """Samples x classes x the score's two parts."""
        stacked = ops.repeat(x[None], weights[0][0].shape[0], 0)
        return ops.transpose(ops.stack(self._oddness(weights, standardise, stacked)), (2, 1, 0))


class Bidirectional(StackedGAN):
    """BiGAN and EGBAD: the discriminator judges a sample together with its code."""

    def _shapes(self, genes: int) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
        encoder, generator = [(genes, 64), (64, LATENT)], [(LATENT, 64), (64, 128), (128, genes)]
        return encoder + generator, [(genes, 128), (LATENT, 128), (128, 1)]

    def _encode(self, weights: Weights, standardise: Standardiser, x: Any) -> Any:
        return ops.tanh(_dense(standardise(x), weights[0][:4]))

    def _generate(self, weights: Weights, standardise: Standardiser, z: Any) -> Any:
        return _sample(_dense(z, weights[0][4:]), standardise)

    def _features(self, weights: Weights, standardise: Standardiser, x: Any, z: Any) -> Any:
        return ops.leaky_relu(
            _dense(standardise(x), weights[1][:2]) + _dense(z, weights[1][2:4]), SLOPE
        )

    def _judge(self, weights: Weights, standardise: Standardiser, x: Any, z: Any) -> Any:
        z = ops.tanh(z)
        samples = ops.concatenate([x, self._generate(weights, standardise, z)], axis=1)
        codes = ops.concatenate([self._encode(weights, standardise, x), z], axis=1)
        return _dense(self._features(weights, standardise, samples, codes), weights[1][4:])

    def _oddness(self, weights: Weights, standardise: Standardiser, x: Any) -> list[Any]:
        z = self._encode(weights, standardise, x)
        copy = self._generate(weights, standardise, z)
        real, copied = (self._features(weights, standardise, each, z) for each in (x, copy))
        # Both are L1 distances, over the same divisor.
        apart = ops.sum(ops.abs(real - copied), axis=-1) / x.shape[-1]
        return [_residual(x, copy, standardise), apart]


class Recurrent(StackedGAN):
    """MAD-GAN: a profile is a sequence of windows of genes."""

    def _shapes(self, genes: int) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
        memory = (UNITS, 4 * UNITS)
        generator = [(LATENT, 4 * UNITS), memory, *[(UNITS, genes // WINDOWS)] * WINDOWS]
        return generator, [(genes // WINDOWS, 4 * UNITS), memory, (UNITS, 1)]

    def _generate(self, weights: Weights, standardise: Standardiser, z: Any) -> Any:
        """Each window has other genes, and so an output layer of its own."""
        states = _lstm([z] * WINDOWS, weights[0])
        windows = [_dense(h, weights[0][4 + 2 * i : 6 + 2 * i]) for i, h in enumerate(states)]
        return _sample(ops.concatenate(windows, axis=-1), standardise)

    def _logit(self, weights: Weights, standardise: Standardiser, x: Any) -> Any:
        states = _lstm(ops.split(standardise(x), WINDOWS, axis=-1), weights[1])
        return _dense(sum(states) / WINDOWS, weights[1][4:])

    def _judge(self, weights: Weights, standardise: Standardiser, x: Any, z: Any) -> Any:
        both = ops.concatenate([x, self._generate(weights, standardise, z)], axis=1)
        return self._logit(weights, standardise, both)

    def _oddness(self, weights: Weights, standardise: Standardiser, x: Any) -> list[Any]:
        def residual(z: list[Any]) -> Any:
            return _residual(x, self._generate(weights, standardise, z[0]), standardise)

        def fit(_: Any, adam: Adam) -> Adam:
            return adam.step(ops.grad(residual)(adam.weights), 0.1)

        z = ops.fori_loop(
            0, FITTING_STEPS, fit, Adam.start([ops.zeros((*x.shape[:2], LATENT))])
        ).weights
        return [residual(z), ops.sigmoid(-self._logit(weights, standardise, x))[..., 0]]


ARCHITECTURES = {"bidirectional": Bidirectional(), "recurrent": Recurrent()}
