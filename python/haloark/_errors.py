"""What goes wrong with a file."""

from pathlib import Path


class Error(Exception):
    """A checkpoint cannot give what was asked for. The message names `path` and `cause`."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class DamagedError(Error):
    """It is cut short, fails a checksum, lacks a part or contradicts itself."""


class NoRecordError(Error, KeyError):
    """It has no record or species of that name."""


class GapError(Error):
    """Some of the points lie between a level's blocks, and were never saved."""
