"""Progress of the folds: a bar in JupyterLab, or a note to the runner, which draws its own."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from arrayaudit.paths import write_atomically

Item = TypeVar("Item")


def track(items: Iterable[Item], total: int) -> Iterator[Item]:
    note = os.environ.get("ARRAYAUDIT_PROGRESS")
    if not note:
        yield from tqdm(items, total=total, unit="fold", leave=False, delay=1, smoothing=0)
        return
    write_atomically(Path(note), f"0 {total}".encode())
    for done, item in enumerate(items, start=1):
        write_atomically(Path(note), f"{done} {total}".encode())
        yield item
