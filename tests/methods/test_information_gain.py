import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from arrayaudit.methods.information_gain import gain_ratio, information_gain
from arrayaudit.methods.selector import informative_genes

WEKA = Path("/usr/share/java/weka.jar")


def ask_weka(evaluator, X, y, folder):
    if not (WEKA.exists() and shutil.which("java")):
        pytest.skip("needs Debian's weka package")
    codes = np.unique(y, return_inverse=True)[1]
    lines = ["@relation r", *(f"@attribute g{gene} numeric" for gene in range(X.shape[1]))]
    lines += [f"@attribute class {{{','.join(map(str, np.unique(codes)))}}}", "@data"]
    lines += [",".join(map(str, [*row, code])) for row, code in zip(X, codes, strict=True)]
    (folder / "data.arff").write_text("\n".join(lines))
    command = [
        "java",
        "-cp",
        WEKA,
        f"weka.attributeSelection.{evaluator}",
        "-i",
        folder / "data.arff",
    ]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    scores = {
        int(gene): float(score) for score, gene in re.findall(r"([\d.]+) +\d+ g(\d+)", output)
    }
    return [scores[gene] for gene in range(X.shape[1])]


@pytest.mark.parametrize("name", ["SRBCT", "Colon", "9_Tumors", "Prostate_Tumor"])
@pytest.mark.parametrize(
    ("ours", "evaluator"),
    [(information_gain, "InfoGainAttributeEval"), (gain_ratio, "GainRatioAttributeEval")],
)
def test_agrees_with_weka_on_every_gene(name, ours, evaluator, real, tmp_path):
    dataset = real(name)
    X, y = dataset.X.to_numpy(), dataset.y.to_numpy(dtype=str)
    expected = ask_weka(evaluator, X, y, tmp_path)
    assert np.count_nonzero(expected) > 100
    np.testing.assert_allclose(ours(X, y), expected, atol=6e-4)  # Weka prints 3 or 4 decimals


def test_worked_example():
    y = np.repeat(list("abcd"), 10)
    four_bins, two_bins = np.arange(40), np.arange(40) // 20
    alternating, constant = np.arange(40) % 10, np.ones(40)
    X = np.column_stack([four_bins, two_bins, alternating, constant])
    np.testing.assert_allclose(information_gain(X, y), [2, 1, 0, 0])
    np.testing.assert_allclose(gain_ratio(X, y), [1, 1, 0, 0])

    genes, weights = informative_genes(X, y)
    assert genes.tolist() == [0, 1]
    np.testing.assert_allclose(weights, [2 / 3, 1 / 3])


def test_only_the_order_of_values_matters(toy):
    data = toy()
    gain = information_gain(data.X, data.y)
    assert gain.any()
    np.testing.assert_allclose(information_gain(np.exp(data.X), data.y), gain)


def test_with_no_gain_anywhere_the_genes_that_vary_weigh_the_same():
    X = np.column_stack([np.arange(20) % 10, np.ones(20), np.arange(20) % 5])
    genes, weights = informative_genes(X, np.arange(20) // 10)
    assert genes.tolist() == [0, 2]
    assert weights.tolist() == [0.5, 0.5]
