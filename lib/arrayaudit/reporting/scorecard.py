"""Every claim beside the findings that a run's notebooks stored for it."""

from pathlib import Path

import pandas as pd

from arrayaudit.datasets.catalogue import expand, studies
from arrayaudit.evaluation.protocols import AS_PUBLISHED, LEAK_FREE
from arrayaudit.reporting.claims import VERDICTS, Claim, claims, papers

COLUMNS = ["claim", "row", "protocol", "value", "low", "high", "evidence", "datasets"]
NO_FIGURES = "our copy of the paper lacks the table"


def read_findings(run: Path) -> pd.DataFrame:
    """What the notebooks of ``run`` measured: a row per claim, row of that claim, and protocol."""
    empty = {name: [""] for name in ("value", "low", "high")}
    parts = [
        pd.read_csv(path, dtype={"row": str}, keep_default_na=False, na_values=empty)
        for path in sorted((run / "evidence").rglob("findings.csv"))
    ]
    return pd.concat(parts) if parts else pd.DataFrame(columns=[*COLUMNS, "provisional"])


def scorecard(findings: pd.DataFrame) -> pd.DataFrame:
    """A row per published figure or statement, with our figures as text, and the verdict."""
    by_row, lines = dict(list(findings.groupby(["claim", "row"]))), []
    for name, claim in claims().items():
        for row in claim.rows or [""]:
            found = by_row.get((name, row), findings.iloc[:0])
            ours = {one.protocol: _as_text(one, claim) for one in found.itertuples()}
            verdict, _, why = claim.judge(row, found).partition(": ")
            line = {
                "paper": papers()[name.partition(".")[0]]["name"],
                "claim": name,
                "of": claim.statements.get(row, row),
                "published": f"{claim.values[row]:g}" if row in claim.values else "",
                AS_PUBLISHED: ours.get(AS_PUBLISHED, ""),
                LEAK_FREE: ours.get(LEAK_FREE, ""),
                "verdict": verdict,
                "note": (why if row else NO_FIGURES) or _caveats(claim, row, found),
                "what": claim.what,
                "place": claim.place,
                "criterion": claim.criterion,
                "notebook": claim.notebook,
            }
            lines.append(line)
    return pd.DataFrame(lines)


def tally(card: pd.DataFrame) -> pd.DataFrame:
    """How many of each paper's claims got each verdict."""
    counts = pd.crosstab(card["paper"], card["verdict"])
    counts = counts.reindex(card["paper"].unique(), columns=list(VERDICTS), fill_value=0)
    return counts.assign(claims=counts.sum(axis=1))


def _as_text(finding: pd.Series, claim: Claim) -> str:
    if pd.isna(finding.value):
        return ""
    if claim.statements:
        return f"{'yes' if finding.value else 'no'}: {finding.evidence}"
    if pd.notna(finding.low):
        return f"{finding.value:.1f} ({finding.low:.1f} to {finding.high:.1f})"
    return f"{finding.value:.0f}" if finding.value >= 1000 else f"{finding.value:.4g}"


def _caveats(claim: Claim, row: str, found: pd.DataFrame) -> str:
    ran = set(" ".join(found["datasets"]).split())
    absent = [] if row in studies() else [name for name in expand(claim.covers) if name not in ran]
    caveats = [f"not run: {', '.join(absent)}"] * bool(absent)
    return "; ".join(["provisional"] * bool(found["provisional"].any()) + caveats)
