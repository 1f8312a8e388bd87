import keras
import numpy as np
import pytest
from keras import ops
from scipy.special import softmax
from sklearn.metrics import log_loss

from arrayaudit.methods.backend import Compiled
from arrayaudit.methods.mgan_fb import draws, losses
from arrayaudit.methods.mgan_fb.gan import GAN, Batch
from arrayaudit.methods.mgan_fb.heads import margins
from arrayaudit.methods.mgan_fb.layers import BatchNorm, Convolution
from arrayaudit.methods.mgan_fb.standardiser import Standardiser


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def test_the_four_losses_against_numpy():
    a, b, codes = normal(6, 4), normal(6, 4, seed=1), np.array([0, 0, 1, 2, 2, 3])
    one_hot = np.eye(4, dtype=np.float32)[codes]
    class_means = np.array([b[codes == code].mean(axis=0) for code in codes])
    for ours, expected in [
        (losses.encoding_loss(a, b), np.linalg.norm(a - b, axis=1).mean()),
        (losses.reconstruction_loss(a, b), np.linalg.norm(a - b, 1, axis=1).mean()),
        (losses.discrimination_loss(a, b, one_hot), np.linalg.norm(a - class_means, axis=1).mean()),
        (losses.classification_loss(one_hot, a), log_loss(codes, softmax(a, axis=1))),
    ]:
        assert float(ours) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("transposed", [False, True])
def test_our_convolution_is_keras_own(transposed):
    x, kernel = normal(3, 12, 2), normal(*((4, 5, 2) if transposed else (4, 2, 5)), seed=1)
    kind = keras.layers.Conv1DTranspose if transposed else keras.layers.Conv1D
    ours, theirs = Convolution(5, 4, transposed), kind(5, 4, strides=4, use_bias=False)
    ours.build(x.shape), theirs.build(x.shape)
    theirs.set_weights([kernel])
    ours.set_weights([kernel.reshape(20, 2).T if transposed else kernel.reshape(8, 5)])
    np.testing.assert_allclose(ours(x), theirs(x), atol=1e-5)


def test_our_batch_norm_is_keras_own_on_the_counted_rows():
    x, counted = 3 * normal(8, 5, 4) + 1, np.float32(np.arange(8) < 6)[:, None]
    ours, theirs = BatchNorm(), keras.layers.BatchNormalization(momentum=0, epsilon=1e-5)
    ours.build(x.shape)
    ours.gamma.assign(np.ones(4))
    theirs(x[:6], training=True)
    np.testing.assert_allclose(ours(x, counted, training=True), theirs(x), atol=1e-4)
    np.testing.assert_allclose(ours(x[6:], counted[6:]), theirs(x[6:]), atol=1e-4)


def test_each_loss_trains_its_own_networks():
    gan, x = GAN(256, 2, encoder_decoder=True), np.tanh(normal(6, 256))
    one_hot = np.eye(3, dtype=np.float32)[np.arange(6) % 2]
    batch = Batch(x, one_hot[:, :2], one_hot, normal(4, 32), np.ones((10, 32), np.float32))
    gradient = Compiled(ops.grad(lambda w, shares, *rest: ops.sum(shares * gan.losses(w, *rest))))
    weights = gan.first_weights(np.random.default_rng(0))
    reached = [
        {
            name
            for name, parts in gradient(weights, shares, Standardiser.fit(x), batch).items()
            if any(part.any() for part in parts)
        }
        for shares in np.eye(4, dtype=np.float32)
    ]
    making = {"encoder", "decoder"}
    assert reached == [making | {"second encoder"}, making, making, {"discriminator"}]


def test_margins_leave_out_the_code_and_fake():
    features = np.hstack([normal(1, 32), [[1, 4, 3, 99]]])
    assert margins(features).tolist() == [[-3, 1, -1]]


def test_held_out_rows_are_in_no_batch_and_copies_come_evenly_from_the_classes():
    rng, codes = np.random.default_rng(0), np.repeat([0, 1, 2], [50, 10, 2])
    shares = draws.validation_shares(rng, codes)
    assert np.bincount(codes, shares > 0).tolist() == [10, 2, 0]
    np.testing.assert_allclose(np.bincount(codes, shares), [0.5, 0.5, 0])
    rows = draws.batches(rng, codes, shares == 0, 20, 10)
    assert set(rows.ravel()) == set(np.flatnonzero(shares == 0))
    np.testing.assert_allclose(np.bincount(codes[rows[..., :8].ravel()]) / 1600, 1 / 3, atol=0.04)
