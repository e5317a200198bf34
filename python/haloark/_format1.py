"""The directory of format 1, which is one table."""

import struct
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from ._catalogue import MAX_WRITERS, Entry, parse
from ._errors import DamagedError
from ._file import File
from ._pieces import TABLE_ROW, Piece, pieces_in
from ._selection import Points


class Format1:
    def __init__(self, index: File) -> None:
        self.index = index
        writers, offset, pieces, json_bytes, checksum = struct.unpack_from("<5Q", index.header, 16)
        if not 1 <= writers <= MAX_WRITERS:
            raise DamagedError(index.path, "its header is impossible")
        self.writers: int = writers
        table_bytes = pieces * TABLE_ROW.itemsize
        index.check_length(offset + table_bytes + json_bytes)
        directory = index.verified(offset, table_bytes + json_bytes, checksum, "its directory")
        self._table = np.frombuffer(directory, TABLE_ROW, pieces)
        self.entries, _ = parse(directory[table_bytes:], 1, writers, index.path)

    def pieces(self, entry: Entry, selection: Sequence[Points]) -> list[Piece]:
        return pieces_in(self._table, 0, entry, selection, self.index)

    def part(self, number: int) -> AbstractContextManager[File]:
        return nullcontext(self.index)

    def start(self, entry: Entry, writer: int) -> int:
        """The number of the writer's first element."""
        table = self._table
        before = table[(table["record"] == entry.number) & (table["writer"] < writer)]
        return int(before["upper"][:, 0].max(initial=0))
