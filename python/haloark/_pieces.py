"""Tables of pieces, and the bytes of one."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import blosc
import numpy as np
from numpy.typing import NDArray

from ._catalogue import MAX_PIECE_BYTES, Entry
from ._errors import DamagedError
from ._file import File
from ._selection import Points, count_below

TABLE_ROW = np.dtype(
    [
        ("record", "<u8"),
        ("writer", "<u8"),
        ("codec", "<u4"),
        ("first_fastest", "<u4"),
        ("offset", "<u8"),
        ("bytes", "<u8"),
        ("checksum", "<u8"),
        ("lower", "<i8", (3,)),
        ("upper", "<i8", (3,)),
    ]
)


class Piece(NamedTuple):
    part: int
    is_compressed: bool
    is_first_fastest: bool
    offset: int
    length: int
    checksum: int
    corner: list[int]
    extents: list[int]
    places: tuple[slice, ...]  # of its points among those that are selected


def pieces_in(
    table: NDArray[Any], part: int, entry: Entry, selection: Sequence[Points], index: File
) -> list[Piece]:
    """Those of the record that have a selected point. `selection` has three axes."""
    rows = table[table["record"] == entry.number]
    lower, upper = rows["lower"], rows["upper"]
    # Floats cannot overflow, and are exact up to the limit.
    dense = np.prod(upper - lower, axis=1, dtype=float) * entry.element_bytes
    fits = np.all((lower >= 0) & (lower < upper) & (upper <= (*entry.extents, 1, 1, 1)[:3]), axis=1)
    fits &= (dense <= MAX_PIECE_BYTES) & (rows["codec"] <= 1) & (rows["first_fastest"] <= 1)
    fits &= np.where(rows["codec"] == 0, rows["bytes"] == dense, rows["bytes"] < dense)
    if not fits.all():
        raise DamagedError(index.path, f"a piece does not fit the record {entry.name!r}")
    first, end = (
        np.stack([count_below(selection[axis], corner[:, axis]) for axis in range(3)], axis=1)
        for corner in (lower, upper)
    )
    return [
        Piece(
            part=part,
            is_compressed=bool(rows["codec"][i]),
            is_first_fastest=bool(rows["first_fastest"][i]),
            offset=int(rows["offset"][i]),
            length=int(rows["bytes"][i]),
            checksum=int(rows["checksum"][i]),
            corner=lower[i].tolist(),
            extents=(upper[i] - lower[i]).tolist(),
            places=tuple(map(slice, first[i].tolist(), end[i].tolist())),
        )
        for i in np.flatnonzero(np.all(first < end, axis=1))
    ]


def load(piece: Piece, entry: Entry, file: File) -> NDArray[Any]:
    """Its elements, with three axes and then the components'."""
    what = f"the piece of {entry.name!r} at byte {piece.offset}"
    data = file.verified(piece.offset, piece.length, piece.checksum, what)
    if piece.is_compressed:
        # Blosc allocates whatever its header claims.
        claimed = int.from_bytes(data[4:8], "little")
        dense = math.prod(piece.extents) * entry.element_bytes
        if claimed != dense:
            raise DamagedError(file.path, f"{what} claims {claimed} bytes, and its box has {dense}")
        try:
            data = blosc.decompress(data)
        except blosc.blosc_extension.error as error:
            raise DamagedError(file.path, f"{what} does not expand: {error}") from error
    elements = np.frombuffer(data, entry.dtype)
    if piece.is_first_fastest:
        return elements.reshape(*piece.extents[::-1], *entry.component_shape).swapaxes(0, 2)
    return elements.reshape(*piece.extents, *entry.component_shape)
