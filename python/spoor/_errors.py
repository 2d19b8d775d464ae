"""The library's failures, as exceptions."""


class Error(Exception):
    """The base of spoor's exceptions."""

    __module__ = "spoor"


class UsageError(Error, ValueError):
    """An option is out of range, or at odds with another."""

    __module__ = "spoor"


class DataError(Error, ValueError):
    """The input is malformed or inconsistent."""

    __module__ = "spoor"


class UnsuitedError(Error, ValueError):
    """The input is sound but lacks something that the method needs."""

    __module__ = "spoor"


class FileError(Error, OSError):
    """A file could not be opened, read or written."""

    __module__ = "spoor"


# By the statuses of spoor.h.
EXCEPTIONS: dict[int, type[Exception]] = {
    1: DataError,
    2: UnsuitedError,
    3: UsageError,
    4: FileError,
    5: MemoryError,
}
