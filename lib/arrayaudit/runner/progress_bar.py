"""One bar for the whole run, with the time left."""

import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from tqdm import tqdm

from arrayaudit.runner.plan import Step, code_cells

# A cell that runs folds takes far longer than one that draws, so it counts for more.
FOLD_CELL_WEIGHT = 30


def _weight(source: str) -> int:
    return FOLD_CELL_WEIGHT if "evaluate(" in source else 1


def _total_weight(step: Step) -> int:
    # Papermill adds one cell, for the parameters.
    return 1 + sum(_weight(source) for source, _ in code_cells(step.name))


class ProgressBar:
    """Follows the cells as they start, and the folds through the file ``note``."""

    def __init__(self, steps: Sequence[Step]) -> None:
        total = sum(map(_total_weight, steps))
        layout = "{percentage:3.0f}%|{bar:15}| {elapsed}, about {remaining} left | {desc}"
        self._bar = tqdm(total=total, bar_format=layout, smoothing=0, leave=False)
        self._folder = tempfile.TemporaryDirectory()
        self.note = Path(self._folder.name, "folds")
        self.notebook = ""
        self._done, self._cell_weight, self._cell_started = 0, 0, time.monotonic()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()
        self._bar.close()
        self._folder.cleanup()

    def skip(self, step: Step) -> None:
        self._bar.total = max(self._bar.total - _total_weight(step), 1)

    def start_cell(self, source: str) -> None:
        self.note.unlink(missing_ok=True)
        self._done += self._cell_weight
        self._cell_weight, self._cell_started = _weight(source), time.monotonic()

    def _follow(self) -> None:
        while not self._stop.wait(0.3 if sys.stderr.isatty() else 20):
            try:
                done, total = map(int, self.note.read_text().split())
            except FileNotFoundError:
                done, total = 0, 0
            self._bar.n = min(self._done + self._cell_weight * done / (total or 1), self._bar.total)
            folds = f", fold {done}/{total}" if total else ""
            if done:
                left = (time.monotonic() - self._cell_started) * (total - done) / done
                folds += f" ({tqdm.format_interval(left)})"
            self._bar.set_description_str(self.notebook + folds)
