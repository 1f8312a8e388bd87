"""Errors that a user can act on. The command line prints them without a traceback."""

from collections.abc import Iterable


def listed(names: Iterable[object], most: int = 10) -> str:
    """For a message: the first few, on one line, and how many more there are."""
    texts = [str(name) for name in names]
    shown = ", ".join("".join(filter(str.isprintable, text))[:80] for text in texts[:most])
    return shown + f" and {len(texts) - most:,} more" * (len(texts) > most)


class ArrayAuditError(Exception):
    """Something is wrong with the request or its input, and the message says what."""


class NotThereError(ArrayAuditError):
    """A user's file has nothing of the ``name`` that an option gave."""

    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self.name = name


class DataUnavailableError(ArrayAuditError):
    """A file is not on this machine and could not be downloaded."""


class CorruptDataError(DataUnavailableError):
    """A file is there, but is not the one that the catalogue describes."""
