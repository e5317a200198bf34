"""A record as a lazy array."""

import math
import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray

from ._catalogue import Entry
from ._coordinates import coordinates
from ._errors import Error
from ._reading import Directory, read
from ._selection import split

if TYPE_CHECKING:
    import xarray

BYTES_PER_ITERATION = 2**26


class Masked:
    """Takes a Record's indices, and masks the points that were never saved."""

    def __init__(self, directory: Directory, entry: Entry) -> None:
        self._directory = directory
        self._entry = entry

    def __getitem__(self, key: Any) -> Any:
        selection, rest = split(key, self._entry.extents + self._entry.component_shape)
        values, saved = read(self._directory, self._entry, selection, allow_gaps=True)
        masked: Any = np.ma.MaskedArray
        return masked(values, ~saved)[rest]


class Record(NDArrayOperatorsMixin):
    """A read-only array. Indexing it reads and verifies the pieces that it touches.

    Its axes go x first, and then come any components. Arithmetic reads all of it.
    """

    def __init__(self, directory: Directory, entry: Entry) -> None:
        self._directory = directory
        self._entry = entry
        self.name = entry.name
        self.kind = entry.kind
        self.species = entry.species
        self.per_rank = entry.per_rank
        self.dtype = entry.dtype
        self.shape = entry.extents + entry.component_shape
        self.component_shape = entry.component_shape
        self.ndim = len(self.shape)
        self.size = math.prod(self.shape)
        self.nbytes = self.size * self.dtype.itemsize
        self.nodal = entry.nodal
        self.periodic = entry.grid.periodic if entry.grid else None
        self.has_gaps = entry.has_gaps
        self.metadata = entry.metadata
        self.masked = Masked(directory, entry)

    @property
    def time(self) -> float | None:
        """When its values hold, in units of `timeUnitSI`."""
        times = self.metadata.get("time", [])[:1]
        offsets = self.metadata.get("timeOffset", [])[:1]
        numbers = [value for value in times + offsets if isinstance(value, float)]
        return sum(numbers) if times and numbers else None

    @property
    def interior(self) -> tuple[slice, ...]:
        """The index that leaves out a field's layers beyond its walls."""
        axes = zip(self.shape, self._entry.lower_walls, self._entry.upper_walls)
        return tuple(slice(lower, extent - upper) for extent, lower, upper in axes)

    def coordinates(self) -> dict[str, NDArray[np.float64]]:
        """Where a field's points lie, by axis: in units of `gridUnitSI`, or else in cells."""
        if self.kind != "field":
            raise self._refusal("is not a field")
        return coordinates(self._entry, self._directory.index.path)

    def of_writer(self, writer: int) -> slice:
        """The index of one writer's particles, elements or bytes."""
        if not self._entry.is_ranged:
            raise self._refusal("has no range for each writer")
        if not 0 <= operator.index(writer) < self._directory.writers:
            raise IndexError(f"there is no writer {writer} among {self._directory.writers}")
        return slice(*(self._directory.start(self._entry, writer + i) for i in (0, 1)))

    def text(self, writer: int | None = None) -> str:
        """A string that was saved. Bytes that are not UTF-8 become surrogates, as in a path."""
        if self.kind != "text":
            raise self._refusal("is not a text")
        if self.per_rank and writer is None:
            raise self._refusal("has a text for each writer: name one")
        stored: bytes = self[... if writer is None else self.of_writer(writer)].tobytes()
        return stored.decode(errors="surrogateescape")

    def to_xarray(self) -> "xarray.DataArray":
        """A lazy DataArray, with coordinates. Points that were never saved are NaN."""
        from ._xarray import data_array  # xarray is optional

        return data_array(self)

    def __getitem__(self, key: Any) -> Any:
        selection, rest = split(key, self.shape)
        return read(self._directory, self._entry, selection, allow_gaps=False)[0][rest]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a record is in a file, so it has no array without a copy")
        return np.asarray(self[...], dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> Any:
        written = inputs[:1] if method == "at" else options.get("out", ())
        if any(isinstance(one, Record) for one in written):
            raise TypeError("a record is read-only")
        arrays = [one[...] if isinstance(one, Record) else one for one in inputs]
        if isinstance(options.get("where"), Record):
            options["where"] = options["where"][...]
        return getattr(ufunc, method)(*arrays, **options)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError(f"the single value {self.name!r} has no len()")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        # Python's own way would read a whole piece for each element.
        rows = max(1, BYTES_PER_ITERATION * len(self) // max(self.nbytes, 1))
        return (row for start in range(0, len(self), rows) for row in self[start : start + rows])

    def __bool__(self) -> bool:
        return bool(self._single())

    def __int__(self) -> int:
        return int(self._single())

    def __float__(self) -> float:
        return float(self._single())

    def __repr__(self) -> str:
        gaps = " with gaps" if self.has_gaps else ""
        return f"<haloark.Record {self.name!r}: {self.kind}{gaps}, {self.dtype} {self.shape}>"

    def _single(self) -> Any:
        if self.size != 1:
            raise TypeError(f"{self.name!r} has {self.size} numbers, and not one")
        return self[(0,) * self.ndim]

    def _refusal(self, cause: str) -> Error:
        return Error(self._directory.index.path, f"the {self.kind} record {self.name!r} {cause}")
