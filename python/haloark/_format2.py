"""The directory of format 2, which is read only as far as a slice needs it."""

import itertools
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._catalogue import MAX_WRITERS, Entry, Grid, parse
from ._errors import DamagedError, Error
from ._file import HEADER_BYTES, File, system_errors
from ._pieces import TABLE_ROW, Piece, pieces_in
from ._selection import Indices, Points, any_within

NODE_ENTRIES = 32
ENTRY_BYTES = 64
SEAL_BYTES = 8


class Header(NamedTuple):
    save: int
    file_bytes: int
    part: int
    parts: int
    writers: int
    json_bytes: int
    json_checksum: int

    @classmethod
    def of(cls, file: File) -> "Header":
        return cls(*struct.unpack_from("<2Q4IQ", file.header, 16))


class Level(NamedTuple):
    offset: int
    entries: int


class Format2:
    def __init__(self, index: File, is_folder: bool) -> None:
        self.index = index
        header = self._header = Header.of(index)
        if header.part > 0 or (header.parts > 0 and not is_folder):
            what = f"part {header.part}" if header.part else "the index"
            raise Error(index.path, f"it is {what} of a checkpoint: open the folder that has all")
        if not 1 <= header.writers <= MAX_WRITERS:
            raise DamagedError(index.path, "its header is impossible")
        index.check_length(header.file_bytes)
        self.writers = header.writers
        # The working directory may change, and so may a link such as `latest`.
        self._folder = index.path.parent.resolve()
        what = "its list of records"
        text = index.verified(HEADER_BYTES, header.json_bytes, header.json_checksum, what)
        self.entries, grids = parse(text, 2, self.writers, index.path)

        offset = HEADER_BYTES + header.json_bytes
        self._trees: list[list[Level]] = []
        for grid in grids:
            self._trees.append([])
            entries = grid.blocks
            while entries > 0:
                self._trees[-1].append(Level(offset, entries))
                nodes = -(-entries // NODE_ENTRIES)
                offset += ENTRY_BYTES * entries + SEAL_BYTES * nodes
                entries = nodes if nodes > 1 else 0
        lists = [entry.list_number for entry in self.entries if entry.list_number is not None]
        self._rows_offset = offset
        self._row_bytes = 8 * (3 + max(lists, default=-1) + 1 + 6 * len(grids))
        self._rows: dict[int, list[int]] = {}
        self._tables: dict[int, NDArray[Any]] = {}

    def pieces(self, entry: Entry, selection: Sequence[Points]) -> list[Piece]:
        return [
            piece
            for writer in sorted(set(self._writers_with(entry, selection)))
            for piece in pieces_in(
                self._table(writer), self._row(writer)[0], entry, selection, self.index
            )
        ]

    @contextmanager
    def part(self, number: int) -> Iterator[File]:
        """It is open only meanwhile, since there may be more parts than descriptors."""
        if number == 0:
            yield self.index
            return
        path = self._folder / f"part-{number:06}"
        with system_errors(path):
            if not path.exists():
                raise DamagedError(path, "this part is missing")
        with closing(File(path)) as file:
            header = Header.of(file)
            if file.format != 2 or header.save != self._header.save:
                raise DamagedError(path, "it comes from another save than the index that is open")
            if header.part != number:
                raise DamagedError(path, f"it has the contents of part {header.part}")
            file.check_length(header.file_bytes)
            yield file

    def start(self, entry: Entry, writer: int) -> int:
        """The number of the writer's first element."""
        assert entry.list_number is not None
        if writer in (0, self.writers):
            return entry.extents[0] if writer else 0
        start = self._row(writer)[3 + entry.list_number]
        if start > entry.extents[0]:
            raise DamagedError(self.index.path, f"writer {writer} lies beyond {entry.name!r}")
        return start

    def _row(self, writer: int) -> list[int]:
        if writer not in self._rows:
            what = f"the row of writer {writer}"
            offset = self._rows_offset + writer * (self._row_bytes + SEAL_BYTES)
            data = self.index.unsealed(offset, self._row_bytes, self._header.save, what)
            row = np.frombuffer(data, "<i8").tolist()
            if min(row) < 0 or row[0] > self._header.parts:
                raise DamagedError(self.index.path, f"{what} is impossible")
            self._rows[writer] = row
        return self._rows[writer]

    def _table(self, writer: int) -> NDArray[Any]:
        if writer not in self._tables:
            number, offset, pieces = self._row(writer)[:3]
            what = f"the table of writer {writer}"
            with self.part(number) as file:
                data = file.unsealed(offset, pieces * TABLE_ROW.itemsize, self._header.save, what)
            self._tables[writer] = np.frombuffer(data, TABLE_ROW)
        return self._tables[writer]

    def _writers_with(self, entry: Entry, selection: Sequence[Points]) -> Iterator[int]:
        if entry.is_ranged:
            yield from self._writers_of_range(entry, selection[0])
        elif entry.grid is None:
            yield 0
        elif entry.grid.ranks:
            yield from _uniform_writers(entry, entry.grid, selection)
        elif tree := self._trees[entry.grid.number]:
            yield from self._writers_below(entry, entry.grid, selection, len(tree) - 1, 0)

    def _writers_of_range(self, entry: Entry, points: Points) -> Iterator[int]:
        done = 0
        while done < len(points):
            after = bisect_right(
                range(self.writers), int(points[done]), key=lambda one: self.start(entry, one)
            )
            yield after - 1
            done = bisect_left(points, self.start(entry, after))

    def _writers_below(
        self, entry: Entry, grid: Grid, selection: Sequence[Points], level: int, node: int
    ) -> Iterator[int]:
        offset, entries = self._trees[grid.number][level]
        offset += node * (NODE_ENTRIES * ENTRY_BYTES + SEAL_BYTES)
        count = min(NODE_ENTRIES, entries - node * NODE_ENTRIES)
        what = "a list of blocks"
        data = self.index.unsealed(offset, count * ENTRY_BYTES, self._header.save, what)
        words = np.frombuffer(data, "<i8").reshape(count, 8)
        if words.min() < 0 or words[:, 6].max() >= self.writers:
            raise DamagedError(self.index.path, f"{what} is impossible")
        touches = [
            _touch(entry, grid, axis, selection[axis], words[:, axis], words[:, 3 + axis])
            for axis in range(len(grid.cells))
        ]
        for i in np.flatnonzero(np.all(touches, axis=0)).tolist():
            if level == 0:
                yield int(words[i, 6])
            else:
                below = node * NODE_ENTRIES + i
                yield from self._writers_below(entry, grid, selection, level - 1, below)


def _uniform_writers(entry: Entry, grid: Grid, selection: Sequence[Points]) -> Iterator[int]:
    touched = []
    for axis, (cells, ranks) in enumerate(zip(grid.cells, grid.ranks)):
        blocks = np.arange(ranks + 1, dtype=np.int64)
        cuts = blocks * (cells // ranks) + np.minimum(blocks, cells % ranks)
        touches = _touch(entry, grid, axis, selection[axis], cuts[:-1], cuts[1:])
        touched.append(np.flatnonzero(touches))
    for block in itertools.product(*touched):
        yield int(np.ravel_multi_index(block, grid.ranks))


def _touch(
    entry: Entry, grid: Grid, axis: int, points: Points, lower: Indices, upper: Indices
) -> NDArray[np.bool_]:
    """Whether the writer of each range of cells may have some of the points."""
    walls, is_nodal = entry.lower_walls[axis], entry.nodal[axis]
    is_last = upper == grid.cells[axis]
    first = np.where(lower == 0, 0, lower + walls)
    end = np.where(is_last, entry.extents[axis], upper + walls + is_nodal)
    # The last side of a periodic axis is its first.
    wraps = is_nodal and grid.periodic[axis] and bool(points[0] == 0)
    return np.asarray((lower < upper) & (any_within(points, first, end) | (is_last & wraps)))
