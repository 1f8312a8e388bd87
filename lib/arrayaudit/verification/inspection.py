"""Check one run's folder: its files, its stored folds, and the tables that follow from them."""

import gzip
import tempfile
import zlib
from collections import Counter
from pathlib import Path

from sklearn.base import BaseEstimator

from arrayaudit.errors import ArrayAuditError, listed
from arrayaudit.evaluation.identity import outdated
from arrayaudit.evaluation.ledger import LEDGER, PREDICTIONS, place_of, predictions_csv
from arrayaudit.evaluation.store import Record, checksum_of
from arrayaudit.runner.plan import SCORECARD, Step, notebooks
from arrayaudit.runner.provenance import code_checksum, packages
from arrayaudit.runner.run_folder import PROVENANCE, RunFolder
from arrayaudit.verification.differences import cell_differences, line_differences
from arrayaudit.verification.replay import replay

TABLE_LIBRARIES = ["numpy", "pandas", "scipy", "statsmodels"]
SAMPLE_COLUMNS = 9  # of the predictions' table, that say which prediction a row is


class Inspection:
    """``faults`` fail a verification; ``remarks`` don't."""

    def __init__(self, path: Path) -> None:
        self.run = RunFolder(path)
        if not self.run.notebooks:
            raise ArrayAuditError(
                f"{path / PROVENANCE} is missing or damaged, so there is no run to verify."
            )
        self.faults: list[str] = []
        self.remarks: list[str] = []
        self.counts: Counter[str] = Counter()
        self.records: dict[str, Record] = {}
        self.fits: dict[str, Record] = {}
        self.estimators: dict[str, BaseEstimator] = {}
        self._code = code_checksum()

    def inspect(self) -> None:
        if not self.run.provenance["finished"]:
            self.faults.append("The run did not finish. Run it again, and it resumes.")
        self._check_files(self.run.provenance["site"])
        for name, made in self.run.notebooks.items():
            changed = self._check_files(made["files"])
            if f"evidence/{name}/{LEDGER}" not in changed and self.check_folds(name):
                self._check_tables(name, changed)
        known = {file for made in self.run.notebooks.values() for file in made["files"]}
        for path in sorted((self.run.path / "evidence").rglob("findings.csv")):
            if (file := path.relative_to(self.run.path).as_posix()) not in known:
                self.faults.append(f"{file} is not in {PROVENANCE}")
        self._check_code()

    def _check_files(self, files: dict[str, str]) -> list[str]:
        self.counts["files"] += len(files)
        changed = self.run.changed(files)
        for file in changed:
            exists = (self.run.path / file).exists()
            self.faults.append(f"{file} {'was changed after the run' if exists else 'is missing'}")
        return changed

    def check_folds(self, notebook: str) -> bool:
        """Are all its folds there and unchanged? If they are there, they must match its CSV."""
        fits, whole = self.run.ledger(notebook), True
        for fit in fits:
            key, fault = fit["key"], ""
            if key not in self.records and (record := self.run.folds.read(key)):
                self.records[key] = record | {"checksum": checksum_of(record)}
            if key not in self.records:
                fault = "is missing or cut short"
            elif self.records[key]["checksum"] != fit["checksum"]:
                fault = "was changed after the run"
            if fault and key not in self.fits:
                self.faults.append(f"folds/{key}.json, {place_of(fit)}, {fault}")
            whole = whole and not fault
            self.fits.setdefault(key, fit)
        if fits and all(fit["key"] in self.records for fit in fits):
            self._check_predictions(f"evidence/{notebook}/{PREDICTIONS}", fits)
        return whole

    def _check_predictions(self, file: str, fits: list[Record]) -> None:
        try:
            stored = gzip.decompress((self.run.path / file).read_bytes()).decode()
        except (OSError, EOFError, ValueError, zlib.error):  # its checksum has named it
            return
        differences = cell_differences(stored, predictions_csv(fits, self.records), SAMPLE_COLUMNS)
        self.faults += [f"{file}, {difference}" for difference in differences]

    def _check_tables(self, notebook: str, changed: list[str]) -> None:
        made = self.run.notebooks[notebook]
        tables = [file for file in made["files"] if file.endswith(".csv") and LEDGER not in file]
        self.counts["tables"] += len(tables)
        has_evidence = any(file.endswith((LEDGER, "findings.csv")) for file in made["files"])
        if not has_evidence and notebook != SCORECARD:
            return
        with tempfile.TemporaryDirectory() as scratch:
            try:
                self.estimators |= replay(self.run, notebook, self.records, Path(scratch))
                found = self._compare(Path(scratch), list(made["files"]), changed)
            except Exception as error:  # a notebook's cells may raise anything
                found = [f"{notebook} could not be recomputed ({type(error).__name__}: {error})"]
        # Newer code may rightly give other tables, so then only changed files are faults.
        if changed or self._is_current(notebook):
            self.faults += found
        elif found:
            self.remarks.append(f"Today's code gives other tables for {notebook}: {found[0]}")

    def _is_current(self, notebook: str) -> bool:
        made = self.run.notebooks[notebook]
        return (
            notebook in notebooks()
            and (made["source"], made["code"]) == (Step(notebook).checksum, self._code)
            and all(made["packages"][name] == packages()[name] for name in TABLE_LIBRARIES)
        )

    def _compare(self, recomputed: Path, files: list[str], changed: list[str]) -> list[str]:
        found = []
        for path in sorted(recomputed.rglob("*.*")):
            file = path.relative_to(recomputed).as_posix()
            if file not in files:
                found.append(f"{file} follows from the stored folds, but is not in {PROVENANCE}")
            elif (self.run.path / file).exists() and (path.suffix == ".csv" or file in changed):
                texts = (one.read_text("utf-8", "replace") for one in (self.run.path / file, path))
                compare = cell_differences if path.suffix == ".csv" else line_differences
                differences = compare(*texts)
                found += [f"{file}, {difference}" for difference in differences]
                self.counts["recomputed"] += path.suffix == ".csv" and not differences
        return found

    def _check_code(self) -> None:
        uses = Counter(tuple(record["code"].items()) for record in self.records.values())
        differing = {code: names for code in uses if (names := outdated(dict(code)))}
        if not differing:
            self.remarks.insert(0, "Every stored fold came from today's code.")
            return
        names = sorted({name for names in differing.values() for name in names})
        self.remarks.insert(
            0,
            f"{sum(uses[code] for code in differing):,} of the stored folds did not come from "
            f"today's code. These differ: {listed(names, 6)}.",
        )
