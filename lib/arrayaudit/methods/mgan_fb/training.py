"""MGAN-FB's training loop, early stopping included, as one call to the device."""

from functools import lru_cache
from typing import Any, NamedTuple

from arrayaudit.methods.adam import Adam
from arrayaudit.methods.backend import Compiled, ops
from arrayaudit.methods.mgan_fb.gan import GAN, Batch, Weights
from arrayaudit.methods.mgan_fb.standardiser import Standardiser

LEAST_GAIN = 0.01


class Data(NamedTuple):
    x: Any
    one_hot: Any
    targets: Any
    validation: Any  # each row's share in the mean accuracy over classes
    counted: Any  # 2 x samples x 1: flags for the rows trained on, before the stop and after it
    standardise: Standardiser


class Draws(NamedTuple):
    """Everything random, as rounds x steps x the batch."""

    rows: Any  # these have a first axis of 2 as well, for before the stop and after it
    noise: Any
    kept: Any


class Schedule(NamedTuple):
    most_rounds: Any
    patience: Any
    last_rounds: Any  # after the stop
    learning_rate: Any
    generator_rate: Any
    loss_weights: Any


class Progress(NamedTuple):
    optimisers: dict[str, Adam]
    statistics: list[Any]
    history: Any  # rounds x (four losses, validation accuracy)
    rounds: Any
    stop: Any  # the round at which the validation score ended training, or will unless it gains
    best: Any


class Trained(NamedTuple):
    discriminator: tuple[list[Any], list[Any]]  # its weights and its batch statistics
    decoder: list[Any]
    codes: Any  # of the training samples
    history: Any
    rounds: Any


class Trainer:
    def __init__(self, genes: int, classes: int, encoder_decoder: bool) -> None:
        self.gan = GAN(genes, classes, encoder_decoder)
        self.train = Compiled(self._train)

    def _train(self, start: Weights, data: Data, draws: Draws, plan: Schedule) -> Trained:
        rates = dict.fromkeys(start, plan.generator_rate) | {"discriminator": plan.learning_rate}

        def objective(weights: Weights, loss_weights: Any, batch: Batch) -> Any:
            return ops.sum(loss_weights * self.gan.losses(weights, data.standardise, batch))

        def one_round(now: Progress) -> tuple[Progress]:
            stopped = now.rounds >= now.stop
            phase = ops.cast(stopped, "int32")
            rows = ops.take(ops.take(draws.rows, phase, 0), now.rounds, 0)
            noise, kept = (ops.take(array, now.rounds, 0) for array in draws[1:])
            steps = rows.shape[0]

            def one_step(step: Any, state: tuple[Any, Any]) -> tuple[dict[str, Adam], Any]:
                x, one_hot, targets = (ops.take(a, ops.take(rows, step, 0), 0) for a in data[:3])
                batch = Batch(
                    x, one_hot, targets, ops.take(noise, step, 0), ops.take(kept, step, 0)
                )
                weights = _weights(state[0])
                # The objective's gradient in the losses' weights is the losses themselves.
                gradients, losses = ops.grad(objective, (0, 1))(weights, plan.loss_weights, batch)
                stepped = {
                    name: state[0][name].step(gradients[name], rates[name]) for name in start
                }
                return stepped, state[1] + losses / steps

            optimisers, losses = ops.fori_loop(
                0, steps, one_step, (now.optimisers, ops.zeros((4,)))
            )
            weights = _weights(optimisers)
            accuracy, statistics = self._validate(weights, data, ops.take(data.counted, phase, 0))
            gains = ops.logical_and(accuracy >= now.best + LEAST_GAIN, ops.logical_not(stopped))
            later = ops.minimum(now.rounds + 1 + plan.patience, plan.most_rounds)
            line = ops.concatenate([losses, accuracy[None]])
            history = now.history + ops.one_hot(now.rounds, now.history.shape[0])[:, None] * line
            stop, best = ops.where(gains, later, now.stop), ops.where(gains, accuracy, now.best)
            return (Progress(optimisers, statistics, history, now.rounds + 1, stop, best),)

        first = Progress(
            {name: Adam.start(arrays) for name, arrays in start.items()},
            [ops.zeros(v.shape) for v in self.gan.networks["discriminator"].non_trainable_weights],
            ops.zeros((draws.noise.shape[0], 5)),
            ops.zeros((), "int32"),
            plan.most_rounds,
            -ops.ones(()),
        )
        (last,) = ops.while_loop(
            lambda now: now.rounds < now.stop + plan.last_rounds, one_round, (first,)
        )
        weights = _weights(last.optimisers)
        codes = self.gan.encode(
            weights, data.standardise(data.x), data.one_hot, counted=data.counted[1]
        )
        discriminator = weights["discriminator"], last.statistics
        return Trained(discriminator, weights["decoder"], codes, last.history, last.rounds)

    def _validate(self, weights: Weights, data: Data, counted: Any) -> tuple[Any, list[Any]]:
        (_, logits), statistics = self.gan.run(
            "discriminator", weights, data.standardise(data.x), counted=counted
        )
        right = ops.equal(ops.argmax(logits[:, :-1], axis=1), ops.argmax(data.one_hot, axis=1))
        return ops.sum(ops.where(right, data.validation, 0.0)), statistics


def _weights(optimisers: dict[str, Adam]) -> Weights:
    return {name: adam.weights for name, adam in optimisers.items()}


trainer = lru_cache(maxsize=16)(Trainer)
