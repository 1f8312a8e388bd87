import pandas as pd
import pytest

from arrayaudit import paths
from arrayaudit.datasets.catalogue import expand
from arrayaudit.reporting import Evidence, Report, ahead
from arrayaudit.reporting.claims import Claim, as_findings, claims
from arrayaudit.reporting.scorecard import read_findings, scorecard, tally
from arrayaudit.runner.plan import notebooks


def compared(claim, as_published, leak_free):
    findings = [as_findings(as_published, "as published"), as_findings(leak_free, "leak-free")]
    return claim.compare(pd.concat(findings))["verdict"].to_dict()


def test_verdicts_follow_from_the_figures():
    claim = Claim("", "", values=dict.fromkeys("abcd", 99.0), holds="at least", tolerance=2)
    as_published = pd.Series({"a": 100, "b": 97, "c": 96.9, "e": 100})
    assert compared(claim, as_published, pd.Series({"a": 97, "b": 80, "c": 80, "e": 100})) == {
        "a": "reproduced",
        "b": "reproduced only with leakage",
        "c": "not reproduced",
        "d": "not testable: not run",
        "e": "not testable: no published figure",
    }


def test_verdicts_follow_from_the_evidence():
    claim = Claim("", "", statements={row: row.upper() for row in "abc"})
    yes, no, unknown = Evidence(True, ""), Evidence(False, ""), Evidence(None, "too few")
    assert compared(claim, {"a": yes, "b": no, "c": unknown}, {"a": no}) == {
        "A": "reproduced only with leakage",
        "B": "not reproduced",
        "C": "not testable: too few",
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
    claim = Claim("", "", values={"a": 8}, holds=holds, tolerance=0.25, relative=True)
    assert [claim.is_met("a", ours) for ours in (5.9, 10, 10.1)] == met


def test_rankings():
    scores = pd.Series({"a": 2.0, "b": 3, "c": 1, "d": 2})
    assert ahead(scores, "a") == (False, "2 against 3 (b)")
    assert ahead(scores, "a", ["c", "d"]) == (True, "2 against 2 (d)")
    assert ahead(scores, "c", lower=True).holds
    assert ahead(scores.reindex(["a", "e"]), "a") == (None, "not run")


def test_every_claim_has_its_place_and_a_notebook_or_a_reason():
    assert sum(len(claim.rows) for claim in claims().values()) >= 60
    for claim in claims().values():
        assert claim.place
        assert claim.notebook in notebooks() or claim.untestable or not claim.rows
        assert claim.criterion or claim.untestable
        assert len(expand(claim.covers)) >= len(claim.covers)


def test_the_scorecard_judges_stored_findings_and_names_what_was_not_run():
    ran = pd.DataFrame({"dataset": expand(["GEMS"])}).query("dataset != 'Lung_Cancer'")
    leak_free = pd.DataFrame({"value": 80, "low": 75, "high": 84}, ["GSP"])
    Report("x", provisional=True).check("gsp.mean_accuracy", ran, pd.Series({"GSP": 99}), leak_free)
    card = scorecard(read_findings(paths.run_folder() / "lab"))
    rows = card.set_index(["claim", "of"]).loc[:, "published":"note"].sort_index()
    assert rows.loc["gsp.mean_accuracy", "GSP"].tolist() == [
        "99.92",
        "99",
        "80.0 (75.0 to 84.0)",
        "reproduced only with leakage",
        "provisional; not run: Lung_Cancer",
    ]
    assert rows.loc["gsp.mean_accuracy", "GA"].tolist()[-2:] == ["not testable", "not run"]
    assert tally(card).sum().tolist() == [0, 1, 0, len(card) - 1, len(card)]
