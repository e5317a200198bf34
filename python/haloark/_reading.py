"""Puts the selected points of a record together from its pieces."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._catalogue import Entry
from ._errors import DamagedError, GapError
from ._format1 import Format1
from ._format2 import Format2
from ._pieces import load
from ._selection import Points, take

Directory: TypeAlias = Format1 | Format2


def read(
    directory: Directory, entry: Entry, selection: Sequence[Points], allow_gaps: bool
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The values, and whether each was saved. `selection` has the components' axes too."""
    directory.index.check_open()
    shape, axes = tuple(map(len, selection)), len(entry.extents)
    if 0 in shape:
        return np.empty(shape, entry.dtype), np.empty(shape, bool)
    points = [*selection[:axes], *[range(1)] * (3 - axes)]
    components = selection[axes:]
    counts = tuple(map(len, points))
    pieces = directory.pieces(entry, points)

    # This comes before the allocation, since nothing else bounds a record's shape.
    found = sum(math.prod(place.stop - place.start for place in one.places) for one in pieces)
    if missing := max(math.prod(counts) - found, 0):
        if not entry.has_gaps:
            raise DamagedError(directory.index.path, f"the pieces of {entry.name!r} leave a gap")
        if not allow_gaps:
            raise GapError(
                directory.index.path,
                f"{missing} of these {math.prod(counts)} points of {entry.name!r} lie between its "
                "blocks and were never saved; `.masked[...]` reads the others",
            )

    values = np.zeros(counts + shape[axes:], entry.dtype)
    saved = np.zeros(counts, bool)
    for part, own in itertools.groupby(pieces, lambda piece: piece.part):
        with directory.part(part) as file:
            for piece in own:
                if saved[piece.places].any():
                    raise DamagedError(file.path, f"the pieces of {entry.name!r} overlap")
                saved[piece.places] = True
                inside = [some[place] for some, place in zip(points, piece.places)]
                corner = piece.corner + [0] * len(components)
                values[piece.places] = take(
                    load(piece, entry, file), [*inside, *components], corner
                )
    if missing and entry.dtype.kind == "f":
        values[~saved] = np.nan  # for whatever drops a mask
    saved = saved.reshape(shape[:axes] + (1,) * len(components))
    return values.reshape(shape), np.broadcast_to(saved, shape)
