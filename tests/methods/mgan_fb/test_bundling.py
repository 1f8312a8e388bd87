import numpy as np
import pytest

from arrayaudit.methods.mgan_fb.bundling import FeatureBundler

WORKED = [[0, 3, 0], [0, 0, 5.2], [0, 5, 3.7], [10, 0, 0], [0, 10, 0], [0, 0, 10]]


def test_the_papers_worked_values():
    bundled = FeatureBundler(max_conflicts=1 / 6).fit_transform(WORKED)
    np.testing.assert_allclose(bundled, [[13], [25.2], [15], [10], [20], [30]])


def test_one_conflict_too_many_keeps_genes_apart():
    assert FeatureBundler().fit(WORKED).bundles_ == [[0, 1], [2]]


def test_dense_genes_pass_unchanged(toy):
    X = toy().X.to_numpy()
    bundler = FeatureBundler().fit(X)
    assert bundler.n_merged_ == 0
    np.testing.assert_array_equal(bundler.unbundled(bundler.transform(X)), X)


def test_new_values_stay_in_their_genes_range():
    bundler = FeatureBundler().fit([[4, 0], [0, -2], [0, 2]])
    new = [[8, 0], [0, 1], [0, 99], [0, 0]]
    np.testing.assert_allclose(bundler.transform(new), [[10], [17.5], [20], [0]])
    assert np.isnan(bundler.unbundled(bundler.transform(new))).all()


def test_a_detection_floor_makes_genes_sparse():
    X = 1 + 9 * np.eye(4)
    assert FeatureBundler().fit(X).n_merged_ == 0
    assert FeatureBundler(floor_quantile=0.5).fit(X).bundles_ == [[0, 1, 2, 3]]


@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_the_greedy_rule_written_out(seed):
    rng = np.random.default_rng(seed)
    samples, allowed = rng.integers(5, 150), seed % 3
    X = rng.random((samples, 40)) * (rng.random((samples, 40)) < rng.random(40) ** 2)
    sparse, bundles = np.flatnonzero((X == 0).any(axis=0)), []
    for gene in sparse:
        clashes = (np.maximum((X[:, [*genes, gene]] != 0).sum(1) - 1, 0).sum() for genes in bundles)
        home = next(
            (b for b, count in zip(bundles, clashes, strict=True) if count <= allowed), None
        )
        bundles.append([gene]) if home is None else home.append(gene)
    expected = sorted(bundles + [[gene] for gene in range(40) if gene not in sparse])
    assert FeatureBundler(max_conflicts=allowed / samples).fit(X).bundles_ == expected
