"""Records as xarray's objects."""

from typing import Any

import numpy as np
import xarray
from xarray.backends import BackendArray
from xarray.core import indexing as _indexing

from ._record import Record

indexing: Any = _indexing  # its annotations are partial, and differ between releases


class _Values(BackendArray):
    def __init__(self, record: Record) -> None:
        self._record = record
        self.shape = record.shape
        needs_nan = record.has_gaps and record.dtype.kind != "f"
        self.dtype = np.dtype(np.float64) if needs_nan else record.dtype

    def __getitem__(self, key: Any) -> Any:
        # With one array at most, xarray's outer indices nearly mean what NumPy's do.
        support = indexing.IndexingSupport.OUTER_1VECTOR
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def __deepcopy__(self, memo: object) -> "_Values":
        return self  # it never changes, and an open file has no copy

    def _read(self, key: tuple[Any, ...]) -> Any:
        # NumPy would take an integer beside an array for another array, and move their axis.
        is_single = [isinstance(one, int | np.integer) for one in key]
        wide = (
            *(slice(i, i + 1 or None) if single else i for i, single in zip(key, is_single)),
            ...,
        )
        if self._record.has_gaps:
            values = self._record.masked[wide].astype(self.dtype).filled(np.nan)
        else:
            values = self._record[wide]
        return values.squeeze(tuple(np.flatnonzero(is_single)))


def data_array(record: Record) -> xarray.DataArray:
    (dimensions, values, attributes), coordinates = _parts(record, "component")
    if record.time is not None:
        coordinates["time"] = ((), record.time, _unit(record, "timeUnitSI"))
    return xarray.DataArray(values, coordinates, dimensions, record.name, attributes)


def dataset(records: list[Record]) -> xarray.Dataset:
    """Attributes may differ in their components and their times, so they share neither."""
    variables, coordinates = {}, {}
    for record in records:
        name = record.name.removeprefix(f"{record.species}/")
        variables[name], own = _parts(record, f"{name}_component")
        coordinates.update(own)
    return xarray.Dataset(variables, coordinates, {"species": records[0].species})


def _parts(record: Record, component: str) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """A variable and its coordinates, as a Dataset takes them."""
    coordinates: dict[str, Any] = {}
    if record.kind == "field":
        for name, points in record.coordinates().items():
            coordinates[name] = (
                name,
                points,
                {} if name == "mode" else _unit(record, "gridUnitSI"),
            )
    dimensions = list(coordinates)
    if len(dimensions) + len(record.component_shape) < record.ndim:
        dimensions.append("particle" if record.kind == "particles" else "index")
    is_tensor = len(record.component_shape) > 1
    for number, extent in enumerate(record.component_shape):
        name = f"{component}_{number}" if is_tensor else component
        dimensions.append(name)
        coordinates[name] = list("xyz"[:extent]) if extent <= 3 else np.arange(extent)
    attributes = {
        key: one[0] if len(one) == 1 else list(one) for key, one in record.metadata.items()
    }
    # These are the wrappers of `xarray.open_dataset`: they keep what is read, and allow assignment.
    lazy = indexing.LazilyIndexedArray(_Values(record))
    values = indexing.MemoryCachedArray(indexing.CopyOnWriteArray(lazy))
    return (dimensions, values, attributes), coordinates


def _unit(record: Record, key: str) -> dict[str, Any]:
    return {"unitSI": record.metadata[key][0]} if record.metadata.get(key) else {}
