"""The JSON of both formats, checked."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ._errors import DamagedError, Error

MAX_WRITERS = 2**22
MAX_PIECE_BYTES = 2**24
MAX_RECORD_BYTES = 2**60
KINDS = ("value", "text", "archive", "field", "particles", "array")
TYPES: dict[str, np.dtype[Any]] = {
    "bool": np.dtype("?"),
    "byte": np.dtype("u1"),
    "float32": np.dtype("<f4"),
    "float64": np.dtype("<f8"),
    "longdouble": np.dtype(np.longdouble),
    **{f"int{8 * size}": np.dtype(f"<i{size}") for size in (1, 2, 4, 8)},
    **{f"uint{8 * size}": np.dtype(f"<u{size}") for size in (1, 2, 4, 8)},
}


@dataclass(frozen=True)
class Grid:
    number: int
    cells: tuple[int, ...]
    periodic: tuple[bool, ...]
    ranks: tuple[int, ...]  # none for a listed grid
    blocks: int  # in its tree
    has_gaps: bool


@dataclass(frozen=True)
class Entry:
    """What the JSON says of a record."""

    number: int
    name: str
    kind: str
    type: str
    extents: tuple[int, ...]
    component_shape: tuple[int, ...]
    per_rank: bool
    is_ranged: bool  # whether each writer has a range of it
    list_number: int | None
    species: str | None
    grid: Grid | None  # only a field's
    nodal: tuple[bool, ...]
    lower_walls: tuple[int, ...]
    upper_walls: tuple[int, ...]
    metadata: dict[str, list[Any]]

    @property
    def dtype(self) -> np.dtype[Any]:
        return TYPES[self.type]

    @property
    def element_bytes(self) -> int:
        return self.dtype.itemsize * math.prod(self.component_shape)

    @property
    def has_gaps(self) -> bool:
        return self.grid is not None and self.grid.has_gaps


def parse(text: bytes, version: int, writers: int, path: Path) -> tuple[list[Entry], list[Grid]]:
    subject = "its list of records"
    try:
        listing = json.loads(text.decode())
        # What is required may change the meaning of any other key, so this comes first.
        for item in [listing, *listing["records"]]:
            if item.get("requires"):
                raise Error(path, f"it needs a newer haloark, for {item['requires']}")
        grids = [_grid(i, one, version, writers) for i, one in enumerate(listing.get("grids", []))]
        entries: dict[str, Entry] = {}
        for number, record in enumerate(listing["records"]):
            subject = f"the record {record['name']!r}"
            _require(record["name"] not in entries, "it is there twice")
            entries[record["name"]] = _entry(number, record, version, grids)
    except KeyError as error:
        raise DamagedError(path, f"{subject} lacks the key {error}") from error
    except (AttributeError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise DamagedError(path, f"{subject} is impossible: {error}") from error
    return list(entries.values()), grids


def _require(condition: bool, cause: str) -> None:
    if not condition:
        raise ValueError(cause)


def _count(value: Any, most: int = MAX_RECORD_BYTES) -> int:
    _require(type(value) is int and 0 <= value <= most, f"{value!r} is not from 0 to {most}")
    return int(value)


def _counts(values: Any) -> tuple[int, ...]:
    return tuple(map(_count, values))


def _grid(number: int, grid: Any, version: int, writers: int) -> Grid:
    cells, periodic = _counts(grid["cells"]), tuple(map(bool, grid["periodic"]))
    _require(len(periodic) == len(cells), "a grid's axes disagree")
    if version == 1:
        return Grid(number, cells, periodic, (), 0, False)
    if "ranks" not in grid:
        return Grid(number, cells, periodic, (), _count(grid["blocks"]), bool(grid["gaps"]))
    ranks = _counts(grid["ranks"])
    fits = len(ranks) == len(cells) and math.prod(ranks) == writers
    _require(fits, "a grid has other ranks than the file")
    return Grid(number, cells, periodic, ranks, 0, False)


def _entry(number: int, record: Any, version: int, grids: list[Grid]) -> Entry:
    kind, components = record["kind"], _count(record["components"])
    _require(kind in KINDS and record["type"] in TYPES, "its kind or type is unknown")
    is_field, per_rank = kind == "field", bool(record.get("per_rank"))
    is_ranged = per_rank or kind in ("particles", "array")
    has_grid = is_field and "grid" in record
    entry = Entry(
        number=number,
        name=str(record["name"]),
        kind=kind,
        type=record["type"],
        extents=_counts(record["shape"]),
        component_shape=_counts(record.get("component_shape", [components] * (components != 1))),
        per_rank=per_rank,
        is_ranged=is_ranged,
        list_number=_count(record["list"], 2**20) if is_ranged and version > 1 else None,
        species=str(record["species"]) if kind == "particles" else None,
        grid=grids[_count(record["grid"], len(grids) - 1)] if has_grid else None,
        nodal=tuple(map(bool, record["nodal"])) if is_field else (),
        lower_walls=_counts(record["lower_walls"]) if is_field else (),
        upper_walls=_counts(record["upper_walls"]) if is_field else (),
        metadata={key: _metadatum(values) for key, values in record.get("metadata", {}).items()},
    )
    axes = len(entry.extents)
    least = 0 if kind == "value" and not per_rank else 1
    _require(least <= axes <= (3 if is_field and not is_ranged else 1), f"it has {axes} axes")
    _require(math.prod(entry.component_shape) == components, "its components have another shape")
    fits = 0 < entry.element_bytes <= MAX_PIECE_BYTES
    all_bytes = entry.element_bytes * math.prod(max(extent, 1) for extent in entry.extents)
    _require(fits and all_bytes <= MAX_RECORD_BYTES, "its size is beyond the format's limits")
    if is_field:
        _check_field(entry)
    return entry


def _check_field(entry: Entry) -> None:
    axes = zip(entry.extents, entry.lower_walls, entry.upper_walls, entry.nodal, strict=True)
    inner = [extent - lower - upper for extent, lower, upper, _ in axes]
    _require(min(inner) >= 0, "its walls are wider than it is")
    if entry.grid:
        sides = zip(entry.grid.cells, entry.grid.periodic, entry.nodal, strict=True)
        points = [cells + (nodal and not periodic) for cells, periodic, nodal in sides]
        _require(inner == points, "it does not fit its grid")


def _metadatum(values: Any) -> list[Any]:
    _require(isinstance(values, list), "its metadata are not lists")
    if all(isinstance(value, str) for value in values):
        return list(values)
    return [math.nan if value is None else float(value) for value in values]
