"""The papers' figures (data/published.toml), and the verdicts computed against them."""

import tomllib
from dataclasses import dataclass

import pandas as pd

from arrayaudit import paths
from arrayaudit.evaluation.protocols import AS_PUBLISHED, LEAK_FREE


def verdict(as_published: bool, leak_free: bool | None = None) -> str:
    """Give ``leak_free`` only where the paper's protocol leaks and the claim is about accuracy."""
    if as_published if leak_free is None else leak_free:
        return "reproduced"
    return "reproduced only with leakage" if as_published else "not reproduced"


@dataclass(frozen=True)
class Published:
    """One kind of figure from a paper, by row name. The file's head explains the fields."""

    what: str
    place: str
    values: dict[str, float]
    holds: str = "near"
    tolerance: float = 0.0
    relative: bool = False

    def is_met(self, row: str, ours: float) -> bool:
        value = self.values[row]
        room = (self.tolerance * value if self.relative else self.tolerance) + 1e-9
        too_low, too_high = ours < value - room, ours > value + room
        return not {"at least": too_low, "at most": too_high, "near": too_low or too_high}[
            self.holds
        ]

    def compare_leak_free(self, ours: pd.Series) -> pd.DataFrame:
        """``compare``, for a protocol that is leak-free as published."""
        return self.compare(ours).rename(columns={AS_PUBLISHED: LEAK_FREE})

    def compare(self, as_published: pd.Series, leak_free: pd.Series | None = None) -> pd.DataFrame:
        """Published, rerun and (where the paper leaks) leak-free figures, each with a verdict."""
        rerun = {AS_PUBLISHED: as_published} | ({} if leak_free is None else {LEAK_FREE: leak_free})
        rows = list(dict.fromkeys([*as_published.index, *self.values]))
        table = pd.DataFrame({"published": pd.Series(self.values, dtype=float)} | rerun).loc[rows]

        def judge(row: pd.Series) -> str:
            if pd.isna(row["published"]):
                return "not testable: no published figure"
            if row.isna().any():
                return "not testable: not run"
            return verdict(*(self.is_met(str(row.name), row[protocol]) for protocol in rerun))

        return table.assign(verdict=table.apply(judge, axis=1)).rename_axis(as_published.index.name)


def published(paper: str, name: str) -> Published:
    figures = tomllib.loads((paths.DATA / "published.toml").read_text(encoding="utf-8"))
    return Published(**figures[paper][name])
