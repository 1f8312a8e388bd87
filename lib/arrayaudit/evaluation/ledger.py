"""Which stored folds a notebook used: a CSV row per fit, under the names that it gave them."""

import csv
import io
from collections.abc import Iterable, Mapping
from pathlib import Path

from arrayaudit.evaluation.store import Record

LEDGER, PREDICTIONS = "fits.csv", "predictions.csv.gz"
NAMES = ["dataset", "method", "protocol", "design", "labels", "repeat", "fold"]
COLUMNS = ["call", *NAMES, "seed", "key", "checksum"]
NUMBERS = ["call", "repeat", "fold", "seed"]
KEPT = ["key", "checksum", "seed", "test", "truth", "predicted", "classes", "scores", "genes"]
COSTS = ["n_genes", "seconds", "cpu_seconds"]


def fit_row(names: Record, record: Record) -> Record:
    """A row of the frame that ``evaluate`` returns."""
    own = {name: record[name] for name in KEPT + COSTS}
    return {name: names[name] for name in NAMES} | own | record["details"]


def place_of(entry: Record) -> str:
    where = "{method} on {dataset} ({protocol}, repeat {repeat}, fold {fold})".format(**entry)
    return where + " with shuffled labels" * (entry["labels"] == "shuffled")


def add_call(path: Path, rows: Iterable[Record]) -> None:
    """Note the fits of one more call to ``evaluate``. Calls count from 1."""
    earlier = read_ledger(path)
    call = earlier[-1]["call"] + 1 if earlier else 1
    with path.open("a", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore", lineterminator="\n")
        if not earlier:
            writer.writeheader()
        writer.writerows(row | {"call": call} for row in rows)


def read_ledger(path: Path) -> list[Record]:
    if not path.exists():
        return []
    with path.open(encoding="utf-8", newline="") as file:
        return [row | {name: int(row[name]) for name in NUMBERS} for row in csv.DictReader(file)]


def predictions_csv(entries: Iterable[Record], records: Mapping[str, Record]) -> str:
    """A row per prediction."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["call", *NAMES, "sample", "truth", "predicted", "key"])
    for entry in entries:
        names, key = [entry[name] for name in ["call", *NAMES]], entry["key"]
        calls = zip(*(records[key][part] for part in ("test", "truth", "predicted")), strict=False)
        writer.writerows([*names, *call, key] for call in calls)
    return text.getvalue()
