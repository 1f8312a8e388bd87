"""Do two sets of predictions for the same folds agree? docs/auditing.md gives the tolerance."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest

from arrayaudit.evaluation.store import Record, key_of
from arrayaudit.verification.inspection import Inspection

# Another processor or library rounds differently, and a search or a network then takes another
# path. So results are at odds only if they are further apart than this, and than chance allows.
TOLERANCE_POINTS, CHANCE = 3, 0.001
SETTINGS = ["data_sha256", "seed", "train", "train_labels", "test", "truth", "estimator"]


class Agreement(NamedTuple):
    predictions: int
    same: int
    gap: float  # in points of accuracy
    is_within_tolerance: bool


def agreement(pairs: list[tuple[Record, Record]]) -> Agreement:
    """Between the first and the second record of each pair."""
    truth = np.concatenate([first["truth"] for first, _ in pairs])
    one, other = (np.concatenate([pair[side]["predicted"] for pair in pairs]) for side in (0, 1))
    gained, lost = (
        int(np.sum((one == truth) & (other != truth))),
        int(np.sum((one != truth) & (other == truth))),
    )
    gap = 100 * (gained - lost) / len(truth)
    close = abs(gap) <= TOLERANCE_POINTS or binomtest(gained, gained + lost).pvalue >= CHANCE
    return Agreement(len(truth), int(np.sum(one == other)), gap, bool(close))


def compare_with_reference(run: Inspection, reference: Inspection) -> None:
    """On the folds that have the same data, split, seed and parameters in both."""
    twins = {_settings(record): record for record in reference.records.values()}
    groups = defaultdict(list)
    for key, record in run.records.items():
        if twin := twins.get(_settings(record)):
            place = "{method} on {dataset} ({protocol}, {design}, {labels} labels)"
            groups[place.format(**run.fits[key])].append((record, twin))
    if not groups:
        run.remarks.append(
            "No fold has the settings of one in the reference, so none was compared."
        )
        return
    results = {place: agreement(pairs) for place, pairs in groups.items()}
    run.faults += [
        f"{place} is {result.gap:+.1f} points from the reference, which is past the tolerance"
        for place, result in results.items()
        if not result.is_within_tolerance
    ]
    same, total = (sum(result[part] for result in results.values()) for part in (1, 0))
    run.remarks.append(
        f"{sum(map(len, groups.values())):,} of its {len(run.records):,} folds have the settings "
        f"of one in the reference. There, {same:,} of {total:,} predictions are the same, and "
        f"accuracy differs by at most {max(abs(r.gap) for r in results.values()):.1f} points."
    )


def _settings(record: Record) -> str:
    return key_of({name: record[name] for name in SETTINGS})
