import pandas as pd
import pytest
from scipy.stats import binomtest

from arrayaudit.evaluation import by_run
from arrayaudit.evaluation.statistics import counts_with_intervals, mcnemar_against


def fold(method, wrong, repeat=0, dataset="d"):
    names = {"dataset": dataset, "method": method, "protocol": "p", "design": "x", "labels": "true"}
    calls = {"truth": ["a"] * 34, "predicted": ["ab"[sample in wrong] for sample in range(34)]}
    return (
        names
        | calls
        | {"repeat": repeat, "fold": 0, "key": "", "test": list(range(34)), "n_genes": 1}
    )


def test_the_interval_is_exact_and_repeats_do_not_narrow_it():
    runs = by_run(pd.DataFrame([fold("m", [], repeat=1), fold("m", [3])]))
    row = counts_with_intervals(runs, ["method"]).loc["m"]
    low, high = binomtest(33, 34).proportion_ci()
    assert row["first run"] == "33/34"
    assert row["95% interval"] == f"{100 * low:.1f} to {100 * high:.1f}"
    assert row[["runs", "lowest", "highest"]].tolist() == pytest.approx([2, 3300 / 34, 100])


def test_mcnemar_counts_the_samples_on_which_two_methods_differ():
    folds = [fold("ours", [0, 1]), fold("rival", range(1, 9)), fold("rival", [20], repeat=1)]
    folds += [fold("ours", [], dataset="e"), fold("rival", [0], dataset="e")]
    table = mcnemar_against(pd.DataFrame(folds), "ours", ["method"])
    assert table.loc["rival"].tolist() == pytest.approx([8, 1, binomtest(1, 9).pvalue])
