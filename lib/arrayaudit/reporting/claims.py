"""The papers' claims (data/claims.toml), and the verdicts computed against them."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from arrayaudit import paths
from arrayaudit.evaluation.protocols import AS_PUBLISHED, LEAK_FREE

REPRODUCED, ONLY_WITH_LEAKAGE, NOT_REPRODUCED, NOT_TESTABLE = VERDICTS = (
    "reproduced",
    "reproduced only with leakage",
    "not reproduced",
    "not testable",
)


class Evidence(NamedTuple):
    """Whether a statement holds, and the figures that say so. None if it can't be told, and why."""

    holds: bool | None
    text: str


# By row: figures; figures as ``value``, ``low`` and ``high``; or evidence on statements.
Measured: TypeAlias = pd.Series | pd.DataFrame | Mapping[str, Evidence]


def ahead(
    scores: pd.Series, one: str, others: Iterable[str] | None = None, lower: bool = False
) -> Evidence:
    """Does ``one`` score at least as well as the best of the ``others`` (by default, of all)?"""
    rivals = scores.drop(one) if others is None else scores[list(others)]
    if np.isnan(scores[one]) or rivals.isna().any():
        return Evidence(None, "not run")
    best, sign = (rivals.idxmin(), -1) if lower else (rivals.idxmax(), 1)
    text = f"{scores[one]:.4g} against {scores[best]:.4g} ({best})"
    return Evidence(bool(sign * (scores[one] - scores[best]) > -1e-9), text)


def verdict(as_published: bool, leak_free: bool | None = None) -> str:
    """Give ``leak_free`` only where the paper's protocol leaks and the claim is about accuracy."""
    if as_published if leak_free is None else leak_free:
        return REPRODUCED
    return ONLY_WITH_LEAKAGE if as_published else NOT_REPRODUCED


@dataclass(frozen=True)
class Claim:
    """Figures or statements of one kind, by row name. The file's head explains the fields."""

    what: str
    place: str
    notebook: str = ""
    values: dict[str, float] = field(default_factory=dict)
    statements: dict[str, str] = field(default_factory=dict)
    covers: list[str] = field(default_factory=list)
    holds: str = "near"
    tolerance: float = 0.0
    relative: bool = False
    rule: str = ""
    untestable: str = ""

    @property
    def rows(self) -> list[str]:
        return [*self.values, *self.statements]

    @property
    def criterion(self) -> str:
        """When a row counts as met, in words."""
        if self.statements or self.untestable:
            return self.rule
        room = f"{self.tolerance:.0%}" if self.relative else f"{self.tolerance:g}"
        side = {"at least": "below it", "at most": "above it", "near": "from it"}[self.holds]
        return f"Met if ours is at most {room} {side}." if self.tolerance else "It must be equal."

    def is_met(self, row: str, ours: float) -> bool:
        if row in self.statements:
            return bool(ours)
        value = self.values[row]
        room = (self.tolerance * value if self.relative else self.tolerance) + 1e-9
        too_low, too_high = ours < value - room, ours > value + room
        return not {"at least": too_low, "at most": too_high, "near": too_low or too_high}[
            self.holds
        ]

    def judge(self, row: str, findings: pd.DataFrame) -> str:
        """From that row's findings: a ``value``, and any ``evidence``, for each ``protocol``."""
        if row not in self.rows:
            return f"{NOT_TESTABLE}: no published figure"
        unknown = findings[findings["value"].isna()]
        if self.untestable or findings.empty or len(unknown):
            why = self.untestable or next(filter(None, unknown["evidence"]), "not run")
            return f"{NOT_TESTABLE}: {why}"
        ours = dict(zip(findings["protocol"], findings["value"], strict=True))
        return verdict(*(self.is_met(row, ours[p]) for p in (AS_PUBLISHED, LEAK_FREE) if p in ours))

    def compare(self, findings: pd.DataFrame) -> pd.DataFrame:
        """Published and rerun figures side by side, or each statement's evidence, with verdicts."""
        shown = "evidence" if self.statements else "value"
        rows = list(dict.fromkeys([*findings["row"], *self.rows]))
        table = findings.pivot(index="row", columns="protocol", values=shown).reindex(rows)
        table["verdict"] = [self.judge(row, findings[findings["row"] == row]) for row in rows]
        if not self.statements:
            table.insert(0, "published", pd.Series(self.values, dtype=float))
        return table.rename(index=self.statements).rename_axis(index="claim", columns=None)


def as_findings(measured: Measured, protocol: str) -> pd.DataFrame:
    """A row per figure or statement, with ``value``, ``low``, ``high`` and ``evidence``."""
    if isinstance(measured, pd.Series):
        measured = measured.to_frame("value")
    elif not isinstance(measured, pd.DataFrame):
        measured = pd.DataFrame(list(measured.values()), list(measured), ["value", "evidence"])
    # Rounded as they will be stored, so that a notebook's verdicts and the scorecard's agree.
    figures = measured.reindex(columns=["value", "low", "high"]).astype(float).round(6)
    findings = figures.assign(protocol=protocol, evidence=measured.get("evidence", ""))
    return findings.rename_axis(index="row", columns=None).reset_index()


@cache
def _read(file: str) -> dict[str, Any]:
    return tomllib.loads((paths.DATA / file).read_text(encoding="utf-8"))


def claims() -> dict[str, Claim]:
    """By name, such as "gsp.accuracy"."""
    return {
        f"{paper}.{name}": Claim(**fields)
        for paper, own in _read("claims.toml").items()
        for name, fields in own.items()
    }


def published(name: str) -> dict[str, float]:
    """A claim's figures, by row."""
    return claims()[name].values


def papers() -> dict[str, dict[str, Any]]:
    """Each paper's name, citation, tables and figures, and inconsistencies."""
    return _read("papers.toml")
