import pandas as pd

from arrayaudit import paths
from arrayaudit.datasets import Datasets
from arrayaudit.reporting import Report, colours
from arrayaudit.reporting.theme import FIXED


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


def test_methods_that_meet_in_a_figure_differ_in_colour():
    names = list(FIXED)
    leaderboard = ["GSP", "ensemble", "MGAN-FB", *names[names.index("Panel") :]]
    for together in [leaderboard, names[names.index("MGAN-FB") : names.index("Panel")]]:
        assert len(set(colours(together).values())) == len(together)
