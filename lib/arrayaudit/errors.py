"""Errors that a user can act on. The command line prints them without a traceback."""


class ArrayAuditError(Exception):
    """Something is wrong with the request or its input, and the message says what."""


class DataUnavailableError(ArrayAuditError):
    """A file is not on this machine and could not be downloaded."""


class CorruptDataError(DataUnavailableError):
    """A file is there, but is not the one that the catalogue describes."""
