"""Verify a run, or the reference, and say what was found."""

import secrets
from pathlib import Path

from arrayaudit import paths
from arrayaudit.errors import ArrayAuditError
from arrayaudit.runner.run_folder import PROVENANCE
from arrayaudit.verification.agreement import compare_with_reference
from arrayaudit.verification.inspection import Inspection
from arrayaudit.verification.refit import refit

MOST_SHOWN = 25


def verify(folder: Path | None, reference: Path, refits: int, seed: int | None) -> None:
    """With no ``folder``: the reference, and the default run if there is one."""
    usual = [reference] * reference.exists()
    usual += [paths.DEFAULT_RUN] * (paths.DEFAULT_RUN / PROVENANCE).exists()
    if not folder and not usual:
        raise ArrayAuditError(f"There is no run in {paths.DEFAULT_RUN}. Name a run's folder.")
    faults, standard = 0, None
    for path in [folder] if folder else usual:
        inspection = Inspection(path)
        inspection.inspect()
        if path.resolve() == reference.resolve():
            standard = inspection
        elif reference.exists():
            compare_with_reference(inspection, standard or _folds_only(reference))
        else:
            inspection.remarks.append("There is no reference to compare with; see --reference.")
        if refits:
            refit(inspection, refits, seed or 1 + secrets.randbelow(10**6))
        _print(path, inspection)
        faults += len(inspection.faults)
    if faults:
        raise ArrayAuditError(f"Verification failed, with {faults} fault{'s' * (faults > 1)}.")
    print("Verified.")


def _folds_only(path: Path) -> Inspection:
    inspection = Inspection(path)
    for name in inspection.run.notebooks:
        inspection.check_folds(name)
    return inspection


def _print(path: Path, inspection: Inspection) -> None:
    counts, faults = inspection.counts, inspection.faults
    lines = [
        f"{counts['files']:,} files and {len(inspection.fits):,} stored folds were checked.",
        f"{counts['recomputed']} of {counts['tables']} tables of results and verdicts were "
        "recomputed from those folds, and agree."
        + " The others need the expression values or a fit."
        * (not faults),
        *inspection.remarks,
        *(f"FAULT: {fault}" for fault in faults[:MOST_SHOWN]),
        *[f"...and {len(faults) - MOST_SHOWN:,} more."] * (len(faults) > MOST_SHOWN),
    ]
    print("\n  ".join([f"{path}:", *lines]), flush=True)
