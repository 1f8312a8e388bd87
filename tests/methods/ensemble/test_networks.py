import keras
import numpy as np
import pytest

from arrayaudit.methods.ensemble.networks import train
from arrayaudit.methods.ensemble.perceptrons import random_weights

STEPS, RATE, DECAY = 20, 0.02, 0.05


def trained_alone(start, X, codes, classes):
    """An ordinary Keras network, with Keras's own layers, loss, regulariser and optimiser."""
    penalty = {"kernel_regularizer": keras.regularizers.L2(DECAY / 2)}
    model = keras.Sequential(
        [
            keras.Input(X.shape[1:]),
            keras.layers.Dense(4, "tanh", **penalty),
            keras.layers.Dense(1 if classes == 2 else classes, **penalty),
        ]
    )
    model.set_weights([start[0].T, start[1][:, 0], start[2].T, start[3][:, 0]])
    losses = keras.losses
    loss = losses.BinaryCrossentropy if classes == 2 else losses.SparseCategoricalCrossentropy
    model.compile(keras.optimizers.Adam(RATE), loss(from_logits=True))
    for _ in range(STEPS):
        model.train_on_batch(X, codes[:, None])
    return model.predict_on_batch


@pytest.mark.parametrize("classes", [2, 3])
def test_stacked_training_equals_training_one_by_one(classes):
    rng = np.random.default_rng(0)
    inputs, codes = rng.normal(size=(3, 5, 21)), np.arange(21) % classes
    counts = rng.multinomial(21, np.full(21, 1 / 21), 3)
    start = random_weights(rng, 3, 5, 4, classes)
    together = train(start, inputs, codes, counts, STEPS, RATE, DECAY).logits(inputs)
    assert np.abs(together - start.logits(inputs)).max() > 0.5
    for network, count in enumerate(counts):
        X, rows = inputs[network].T, np.repeat(np.arange(21), count)
        alone = trained_alone([array[network] for array in start], X[rows], codes[rows], classes)
        np.testing.assert_allclose(together[network].T, alone(X), atol=1e-3)
