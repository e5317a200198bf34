"""Where a field's points lie."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ._catalogue import Entry
from ._errors import DamagedError


def coordinates(entry: Entry, path: Path) -> dict[str, NDArray[np.float64]]:
    return {
        name: np.arange(entry.extents[axis], dtype=np.float64)
        if name == "mode"
        else _along(entry, axis, path)
        for axis, name in enumerate(_axis_names(entry))
    }


def _axis_names(entry: Entry) -> list[str]:
    axes = len(entry.extents)
    names = [str(label) for label in entry.metadata.get("axisLabels", [])]
    if entry.metadata.get("geometry") == ["thetaMode"] and len(names) == axes - 1:
        names.append("mode")
    return names if len(set(names)) == len(names) == axes else list("xyz"[:axes])


def _numbers(entry: Entry, key: str) -> list[float]:
    """Another program's attribute may be a text."""
    return [value for value in entry.metadata.get(key, []) if isinstance(value, float)]


def _along(entry: Entry, axis: int, path: Path) -> NDArray[np.float64]:
    def number(key: str, otherwise: float) -> float:
        numbers = _numbers(entry, key)
        return numbers[axis] if axis < len(numbers) else otherwise

    # What comes from openPMD has a position within the cell in place of a centring.
    within = number("position", 0.0 if entry.nodal[axis] else 0.5)
    cells = np.arange(float(entry.extents[axis])) - entry.lower_walls[axis] + within
    key = f"cellEdges{'XYZ'[axis]}"
    edges = np.array(_numbers(entry, key))
    if edges.size == 0:
        return np.asarray(number("gridGlobalOffset", 0.0) + number("gridSpacing", 1.0) * cells)
    points = entry.extents[axis] - entry.lower_walls[axis] - entry.upper_walls[axis]
    if edges.size < 2 or edges.size - points not in (0, 1):
        raise DamagedError(path, f"{entry.name!r} has {edges.size} {key} for {points} points")
    # Layers beyond a wall are as wide as the cell on it.
    nearest = np.clip(np.floor(cells), 0, edges.size - 2).astype(np.int64)
    share = cells - nearest
    return np.asarray((1 - share) * edges[nearest] + share * edges[nearest + 1])
