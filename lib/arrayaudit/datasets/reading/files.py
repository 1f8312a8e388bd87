"""Open a user's file, within the limits on its size."""

import gzip
from pathlib import Path

from bs4 import UnicodeDammit

from arrayaudit.errors import ArrayAuditError

MOST_CELLS, MOST_BYTES = 150_000_000, 3_000_000_000
MOST_LINES = 2_000_000
CHUNK = 1 << 24
GZIP = b"\x1f\x8b"


def check_cells(cells: int) -> None:
    if cells > MOST_CELLS:
        raise ArrayAuditError(f"it has more than the limit of {MOST_CELLS:,} cells")


def check_bytes(size: int) -> None:
    if size > MOST_BYTES:
        raise ArrayAuditError(f"unpacked, it is past the limit of {MOST_BYTES / 1e9:g} GB")


def ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def text_lines(path: Path) -> list[str]:
    """With their line ends. A gzipped file is measured before any of it is kept."""
    check_bytes(path.stat().st_size)
    with path.open("rb") as file:
        opener = gzip.open if file.read(2) == GZIP else open
    size = separators = lines = 0
    with opener(path, "rb") as file:
        while chunk := file.read(CHUNK):
            size, lines = size + len(chunk), lines + max(map(chunk.count, b"\n\r"))
            separators += max(map(chunk.count, b"\t,; "))
            check_bytes(size)
            check_cells(separators)
            if lines > MOST_LINES:
                raise ArrayAuditError(f"it has more than the limit of {MOST_LINES:,} lines")
        if not size:
            return []
        file.seek(0)
        text = UnicodeDammit(file.read(), user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text and "\0" in text[:10_000]:
        raise ArrayAuditError(
            "it is not text. The formats are CSV, TSV, xlsx, GCT, GEO, ARFF, mat and h5ad"
        )
    return (text or "").splitlines(keepends=True)
