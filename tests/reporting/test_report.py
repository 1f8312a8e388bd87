import tomllib

import pandas as pd
import pytest

from arrayaudit import paths
from arrayaudit.datasets import Datasets
from arrayaudit.reporting import Report, colours, published
from arrayaudit.reporting.published import Published


def test_verdicts_follow_from_the_figures():
    claim = Published("", "", dict.fromkeys("abcd", 99.0), holds="at least", tolerance=2)
    as_published = pd.Series({"a": 100, "b": 97, "c": 96.9, "e": 100})
    leak_free = pd.Series({"a": 97, "b": 80, "c": 80, "e": 100})
    assert claim.compare(as_published, leak_free)["verdict"].to_dict() == {
        "a": "reproduced",
        "b": "reproduced only with leakage",
        "c": "not reproduced",
        "d": "not testable: not run",
        "e": "not testable: no published figure",
    }


@pytest.mark.parametrize(
    ("holds", "met"),
    [
        ("at least", [False, True, True]),
        ("at most", [True, True, False]),
        ("near", [False, True, False]),
    ],
)
def test_a_relative_tolerance(holds, met):
    claim = Published("", "", {"a": 8}, holds, tolerance=0.25, relative=True)
    assert [claim.is_met("a", ours) for ours in (5.9, 10, 10.1)] == met


def test_every_published_figure_has_its_place_in_the_paper():
    for paper, figures in tomllib.loads((paths.DATA / "published.toml").read_text()).items():
        for name in figures:
            assert published(paper, name).place
            assert published(paper, name).holds in ("at least", "at most", "near")


def test_a_table_says_what_ran_and_what_is_missing():
    data = Datasets()
    data.missing["Petricoin"] = "no network"
    ran = pd.DataFrame(
        {
            "dataset": "Colon",
            "protocol": "leak-free",
            "design": "5-fold",
            "labels": "true",
            "repeat": [0, 1],
        }
    )
    table = pd.DataFrame({"accuracy": [87.096]}, pd.Index(["Colon"], name="dataset"))
    Report("x/1", data, provisional=True).table("t", table, "Caption.", ran=ran)

    folder = paths.run_folder() / "lab" / "tables" / "x" / "1"
    assert (folder / "t.csv").read_text().split() == [
        "dataset,accuracy,not",
        "run",
        "Colon,87.096,Petricoin",
    ]
    text = (folder / "t.md").read_text()
    for part in [
        "Caption.",
        " 87.1 |",
        "Colon: leak-free, 5-fold x 2",
        "Provisional",
        "Petricoin (no network)",
    ]:
        assert part in text


def test_a_method_keeps_its_colour_and_shares_it_with_no_other():
    assert colours(["GA", "GSP"])["GSP"] == colours(["GSP"])["GSP"]
    assert len(set(colours(["mine", "GSP", "yours", "GEP"]).values())) == 4
