"""`make reference`: copy a whole, verified run of the standard profile to reports/reference."""

import shutil
import sys
import tempfile
from pathlib import Path

from arrayaudit import paths
from arrayaudit.errors import ArrayAuditError
from arrayaudit.evaluation.store import FoldStore
from arrayaudit.runner.plan import plan
from arrayaudit.runner.run_folder import PROVENANCE
from arrayaudit.verification.inspection import Inspection


def copy_run(source: Inspection, target: Path) -> None:
    """Only the files and folds that its provenance names, with the folds packed."""
    provenance = source.run.provenance
    outputs = [file for made in provenance["notebooks"].values() for file in made["files"]]
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        copy = Path(scratch, "copy")
        for file in [PROVENANCE, *provenance["site"], *outputs]:
            (copy / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source.run.path / file, copy / file)
        FoldStore(copy / "folds").pack(source.records.values())
        paths.replace_folder(copy, target)


def make_reference(run: Path, target: Path) -> None:
    source = Inspection(run)
    for step in plan("standard"):
        if source.run.notebooks.get(step.name, {}).get("parameters") != step.parameters:
            raise ArrayAuditError(f"{step.name} has not been run with the standard profile.")
    source.inspect()
    if source.faults:
        raise ArrayAuditError("\n".join(["The run fails verification.", *source.faults]))
    copy_run(source, target)


if __name__ == "__main__":
    try:
        make_reference(paths.DEFAULT_RUN, paths.REFERENCE)
    except ArrayAuditError as error:
        sys.exit(f"arrayaudit: {error}")
