"""What a NumPy index touches."""

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Indices: TypeAlias = NDArray[np.int64]
# The points that are wanted along one axis, rising and without repeats.
Points: TypeAlias = range | Indices


def count_below(points: Points, bounds: Indices) -> Indices:
    if isinstance(points, range):
        return np.clip(-((points.start - bounds) // points.step), 0, len(points))
    return np.searchsorted(points, bounds)


def any_within(points: Points, lower: Indices, upper: Indices) -> NDArray[np.bool_]:
    return count_below(points, lower) < count_below(points, upper)


def take(array: NDArray[Any], selection: Sequence[Points], corner: Sequence[int]) -> NDArray[Any]:
    """The selected points of an array whose first element is at `corner`."""
    for axis, (points, origin) in enumerate(zip(selection, corner)):
        if isinstance(points, range):
            own = slice(points.start - origin, points.stop - origin, points.step)
            array = array[(slice(None),) * axis + (own,)]
        else:
            array = array.take(points - origin, axis)
    return array


def split(key: Any, shape: tuple[int, ...]) -> tuple[list[Points], tuple[Any, ...]]:
    """The points of each axis, and the index that makes `array[key]` of only those.

    That index has the form of `key`, so NumPy itself decides the result's shape.
    """
    items = [_item(one) for one in (key if isinstance(key, tuple) else (key,))]
    if sum(item is ... for item in items) > 1:
        raise IndexError("an index can only have a single ellipsis")
    spare = len(shape) - sum(map(_axes_of, items))
    if spare < 0:
        raise IndexError(f"too many indices for the shape {shape}")
    selection: list[Points] = []
    rest: list[Any] = []
    for item in items:
        axis = len(selection)
        if item is None or item is ...:
            selection += map(range, shape[axis : axis + spare * (item is ...)])
            rest.append(item)
            continue
        for one in _unmasked(item, shape[axis:]):
            points, index = _along(one, len(selection), shape[len(selection)])
            selection.append(points)
            rest.append(index)
    selection += map(range, shape[len(selection) :])
    return selection, tuple(rest)


def _item(item: Any) -> Any:
    if item is None or item is ... or isinstance(item, slice):
        return item
    if isinstance(item, int | np.integer) and not isinstance(item, bool):
        return operator.index(item)
    array = np.asarray(item)
    if array.size == 0 and not isinstance(item, np.ndarray):
        return array.astype(np.int64)  # NumPy makes floats of an empty list
    if array.dtype.kind in "iu" or (array.dtype.kind == "b" and array.ndim > 0):
        return array
    raise IndexError(
        f"{item!r} is no index: use integers, slices, ..., None, or arrays of integers or booleans"
    )


def _is_mask(item: Any) -> bool:
    return isinstance(item, np.ndarray) and item.dtype.kind == "b"


def _axes_of(item: Any) -> int:
    return item.ndim if _is_mask(item) else int(item is not None and item is not ...)


def _unmasked(item: Any, extents: tuple[int, ...]) -> tuple[Any, ...]:
    if not _is_mask(item):
        return (item,)
    if item.shape != extents[: item.ndim]:
        raise IndexError(f"a mask of shape {item.shape} does not fit {extents[: item.ndim]}")
    return np.nonzero(item)


def _along(item: Any, axis: int, extent: int) -> tuple[Points, Any]:
    if isinstance(item, slice):
        points = range(extent)[item]
        if len(points) <= 1:  # then the step may be too large for NumPy
            return range(points.start, points.start + len(points)), slice(None)
        order = slice(None, None, 1 if points.step > 0 else -1)
        return points[order], order
    for end in [np.min(item), np.max(item)] if np.size(item) else []:
        if not -extent <= int(end) < extent:
            raise IndexError(f"index {end} is out of bounds for axis {axis} with size {extent}")
    if isinstance(item, int):
        return range(item % extent, item % extent + 1), 0
    unique, places = np.unique(item.astype(np.int64) % max(extent, 1), return_inverse=True)
    return unique, places.reshape(item.shape)
