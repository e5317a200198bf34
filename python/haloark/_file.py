"""One file of a checkpoint, with a sound header."""

import io
import os
import struct
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xxhash import xxh3_64_intdigest

from ._errors import DamagedError, Error

MAGIC = b"\x89HARK\n\x1a\n"
HEADER_BYTES = 64
NEWEST_FORMAT = 2


@contextmanager
def system_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Error(path, error.strerror or str(error)) from error


class File:
    """It stays open, so a save that takes over its name changes nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with system_errors(path):
            self._file = io.FileIO(path)
        # Records outlive their Checkpoint in `open(path)[name][...]`, and nobody closes that.
        weakref.finalize(self, self._file.close)
        try:
            self.size, self._modified = self._state()
            self.header = self.read(0, min(self.size, HEADER_BYTES), "its header")
            self.format = self._checked_format()
        except BaseException:
            self.close()
            raise

    @property
    def closed(self) -> bool:
        return self._file.closed

    def close(self) -> None:
        self._file.close()

    def check_open(self) -> None:
        if self.closed:
            raise Error(self.path, "it has been closed")

    def check_length(self, expected: int) -> None:
        if self.size != expected:
            fault = "is cut short" if self.size < expected else "is too long"
            raise DamagedError(
                self.path, f"it {fault}: it has {self.size} bytes and should have {expected}"
            )

    def read(self, offset: int, count: int, what: str) -> bytes:
        self.check_open()
        if offset + count > self.size:
            raise DamagedError(self.path, f"{what} lies beyond its end")
        with system_errors(self.path):
            # Threads and forked processes would share a position.
            data = os.pread(self._file.fileno(), count, offset)
            # `cp` keeps the inode, and the tables of another save may pass for this one's.
            if self._state() != (self.size, self._modified):
                raise Error(self.path, "it has been changed since it was opened")
        return data

    def verified(self, offset: int, count: int, checksum: int, what: str) -> bytes:
        data = self.read(offset, count, what)
        if xxh3_64_intdigest(data) != checksum:
            raise DamagedError(self.path, f"{what} fails its checksum")
        return data

    def unsealed(self, offset: int, count: int, save: int, what: str) -> bytes:
        data = self.read(offset, count + 8, what)
        seal = xxh3_64_intdigest(data[:count], seed=(save + offset) % 2**64)
        if data[count:] != seal.to_bytes(8, "little"):
            raise DamagedError(self.path, f"{what} fails its checksum")
        return data[:count]

    def _state(self) -> tuple[int, int]:
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns

    def _checked_format(self) -> int:
        has_magic = MAGIC.startswith(self.header[:8])
        # The checksum tells a damaged magic from another program's file.
        checksum = xxh3_64_intdigest(MAGIC + self.header[8:56])
        is_sound = self.header[56:] == checksum.to_bytes(8, "little")
        if not has_magic and not is_sound:
            raise Error(self.path, "it is not a haloark checkpoint")
        if self.size < HEADER_BYTES:
            raise DamagedError(self.path, f"it is cut short: it has only {self.size} bytes")
        if not has_magic or not is_sound:
            raise DamagedError(self.path, "its header fails its checksum")
        version: int = struct.unpack_from("<Q", self.header, 8)[0]
        if version > NEWEST_FORMAT:
            raise Error(
                self.path,
                f"it has the newer format {version}; this haloark reads up to {NEWEST_FORMAT}",
            )
        if version == 0:
            raise DamagedError(self.path, "its header is impossible")
        return version
