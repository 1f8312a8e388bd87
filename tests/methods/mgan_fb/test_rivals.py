import keras
import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.neighbors import KernelDensity
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from arrayaudit.methods.mgan_fb import rivals
from arrayaudit.methods.mgan_fb.rivals import stacked_gans
from arrayaudit.methods.mgan_fb.standardiser import Standardiser


def study(seed, sizes=(20, 12, 8), shift=2.0):
    """Each class has 20 raised genes, among 200."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    raised = np.arange(200) // 20 == y[:, None]
    return np.random.default_rng(seed).normal(size=raised.shape) + shift * raised, y


@pytest.mark.parametrize("name", rivals.paper_rivals())
def test_each_rival_learns(name):
    model = rivals.paper_rivals()[name].set_params(random_state=0).fit(*study(0))
    assert model.score(*study(1, (20, 20, 20))) > 0.8


@pytest.mark.parametrize("kind", [rivals.BiGAN, rivals.MADGAN])
def test_an_untrained_gan_knows_no_class(kind):
    model = kind(learning_rate=0, discriminator_rate=0, random_state=0).fit(*study(0))
    np.testing.assert_allclose(model.decision_function(study(1)[0]), 0, atol=1e-5)


def test_egbad_is_bigan_with_a_share_for_the_discriminator():
    bigan, egbad, bare = (
        model.set_params(random_state=0).fit(*study(0)).decision_function(study(1)[0])
        for model in (rivals.BiGAN(), rivals.EGBAD(), rivals.EGBAD(critic_share=0))
    )
    np.testing.assert_array_equal(bare, bigan)
    assert not np.allclose(egbad, 0.9 * bigan, atol=1e-4)


@pytest.mark.parametrize("architecture", stacked_gans.ARCHITECTURES)
def test_a_stacked_class_trains_as_it_would_alone(architecture):
    gan, rng = stacked_gans.ARCHITECTURES[architecture], np.random.default_rng(0)
    X = np.tanh(rng.standard_normal((20, 256), np.float32))
    rows, noise = (
        rng.integers(20, size=(3, 2, 4), dtype=np.int32),
        rng.standard_normal((3, 1, 4, 32), np.float32),
    )
    known, rest = (
        (gan.first_weights(rng, 256), Standardiser.fit(X), X),
        (noise, np.int32(3), np.float32([1e-2] * 2)),
    )
    both, alone = gan.train(*known, rows, *rest), gan.train(*known, rows[:, 1:], *rest)
    assert np.abs(both[1][0][0] - both[1][0][1]).mean() > 1e-3
    for ours, theirs in zip(both[0] + both[1], alone[0] + alone[1], strict=True):
        assert np.abs(ours[1] - theirs[0]).mean() < 1e-4


def test_our_lstm_is_keras_own():
    x = np.random.default_rng(0).standard_normal((5, 4, 7), np.float32)
    theirs = keras.layers.LSTM(3, return_sequences=True)
    expected = theirs(x)
    kernel, recurrent, bias = theirs.get_weights()
    ours = stacked_gans._lstm(list(x.swapaxes(0, 1)), [kernel, bias, recurrent])
    np.testing.assert_allclose(np.stack(ours, axis=1), expected, atol=1e-5)


def test_mu_relief_against_its_definition():
    X, y = study(0, (6, 5, 4))
    Z, prior, expected = MinMaxScaler().fit_transform(X), np.bincount(y) / len(y), 0
    for i in range(len(y)):
        for c in range(3):
            differences = np.abs(np.delete(Z, i, axis=0)[np.delete(y, i) == c] - Z[i])
            distances = differences.sum(axis=1)
            farthest = np.argsort(np.abs(distances - distances.mean()))[-2:]
            factor = -1 if c == y[i] else prior[c] / (1 - prior[y[i]])
            expected += factor * differences[farthest].mean(axis=0) / len(y)
    np.testing.assert_allclose(
        rivals.MuReliefSVM(neighbours=2).fit(X, y).gene_weights_, expected, atol=1e-5
    )


def test_the_ncfs_gradient_is_that_of_its_objective():
    X, y = study(0, (6, 5, 4))
    X, w = np.ascontiguousarray(X[:, 15:25], np.float32), np.linspace(0.2, 1, 10)

    def merit(w):
        picks = softmax(np.diag([-np.inf] * len(y)) - cdist(X, X, "cityblock", w=w**2), axis=1)
        return picks[y[:, None] == y].sum() - 0.5 * w @ w

    value, gradient = rivals.NCFSSVM(penalty=0.5).objective(X, y, w)
    assert value == pytest.approx(merit(w), abs=1e-4)
    np.testing.assert_allclose(gradient, approx_fprime(w, merit), atol=1e-3)


@pytest.mark.parametrize("kind", [rivals.MuReliefSVM, rivals.NCFSSVM])
def test_the_kept_genes_are_mostly_the_raised_ones(kind):
    genes = kind().fit(*study(0)).genes_
    assert len(genes) == 60
    assert np.mean(genes < 60) > 0.7


def test_pnn_is_a_kernel_density_per_class():
    (X, y), new = study(0, shift=0.5), study(1)[0]
    model, scaler = rivals.PNN().fit(X, y), MinMaxScaler((-1, 1), clip=True).fit(X)
    densities = [
        KernelDensity(bandwidth=model.width_)
        .fit(scaler.transform(X[y == c]))
        .score_samples(scaler.transform(new))
        + np.log(np.sum(y == c))
        for c in range(3)
    ]
    np.testing.assert_allclose(model.predict_proba(new), softmax(densities, axis=0).T, atol=1e-6)


def test_dagsvm_against_separate_pairwise_svms():
    (X, y), new = study(0, [6] * 5, shift=0.2), study(1, [20] * 5, shift=0)[0]
    scaler, expected = MinMaxScaler((-1, 1), clip=True).fit(X), []
    pairs = {(a, b): np.isin(y, [a, b]) for b in range(5) for a in range(b)}
    svms = {
        pair: SVC(kernel="linear").fit(scaler.transform(X[rows]), y[rows])
        for pair, rows in pairs.items()
    }
    for sample in scaler.transform(new):
        left = list(range(5))
        while len(left) > 1:
            left.pop(-1 if svms[left[0], left[-1]].predict([sample])[0] == left[0] else 0)
        expected += left
    assert rivals.DAGSVM().fit(X, y).predict(new).tolist() == expected


def test_welm_weighs_a_rare_class_up():
    def overlapping(seed, sizes):
        y = np.repeat([0, 1], sizes)
        return np.random.default_rng(seed).normal(size=(len(y), 2)) + y[:, None], y

    model = rivals.WELM(random_state=0).fit(*overlapping(0, (300, 30)))
    assert model.predict(overlapping(1, (0, 200))[0]).mean() > 0.6
