"""A checkpoint as a mapping of its records."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ._errors import DamagedError, Error, NoRecordError
from ._file import File, system_errors
from ._format1 import Format1
from ._format2 import Format2
from ._reading import Directory
from ._record import Record

if TYPE_CHECKING:
    import xarray

NAMES_SHOWN = 20


class Checkpoint(Mapping[str, Record]):
    """Records by name, in the order of their saving. `haloark.open` makes one."""

    def __init__(self, path: Path, directory: Directory) -> None:
        self._index = directory.index
        self._records = {entry.name: Record(directory, entry) for entry in directory.entries}
        self.path = path
        self.format = directory.index.format
        self.writers = directory.writers
        species = (entry.species for entry in directory.entries if entry.species is not None)
        self.species = tuple(dict.fromkeys(species))

    def to_xarray(self, species: str) -> "xarray.Dataset":
        """A species as a lazy Dataset, with a variable for each attribute."""
        from ._xarray import dataset  # xarray is optional

        if species not in self.species:
            raise self._lacks("species", species, self.species)
        return dataset([record for record in self.values() if record.species == species])

    def close(self) -> None:
        self._index.close()

    def __enter__(self) -> "Checkpoint":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getitem__(self, name: str) -> Record:
        if name not in self._records:
            raise self._lacks("record", name, self._records)
        return self._records[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._records)

    def __len__(self) -> int:
        return len(self._records)

    # A Mapping's own comparison would read every record.
    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        state = ", closed" if self._index.closed else ""
        counts = f"format={self.format}, writers={self.writers}, records={len(self)}"
        lines = [f"<haloark.Checkpoint {str(self.path)!r}: {counts}{state}>"]
        return "\n  ".join(lines + _first_of(self.values()))

    def _lacks(self, what: str, name: str, names: Iterable[str]) -> NoRecordError:
        known = ", ".join(_first_of(names)) or "none"
        return NoRecordError(self.path, f"it has no {what} {name!r}; it has {known}")


def open(path: str | os.PathLike[str]) -> Checkpoint:
    """Opens a `.hark` file, or a folder of parts. Nothing of the records' values is read yet."""
    path = Path(path)
    with system_errors(path):
        index = File(_index_of(path))
    try:
        is_folder = index.path != path
        return Checkpoint(path, Format1(index) if index.format == 1 else Format2(index, is_folder))
    except BaseException:
        index.close()
        raise


def _index_of(path: Path) -> Path:
    if not path.exists() and any(path.parent.glob(f"{glob.escape(path.name)}.partial-*")):
        cause = "a save to it has not ended; if that was killed, `haloark recover` it"
        raise Error(path, f"No such file, but {cause}")
    if not path.is_dir():
        return path
    if (path / "index").exists():
        return path / "index"
    if any(path.glob("part-[0-9]*")):
        raise DamagedError(path, "its index is missing")
    steps = sorted(step.name for step in path.glob("*.hark"))
    advice = f"; of a series, open one step, such as {steps[-1]}" if steps else ""
    raise Error(path, f"it is a folder, and no checkpoint in parts{advice}")


def _first_of(items: Iterable[object]) -> list[str]:
    every = list(items)
    rest = [f"and {len(every) - NAMES_SHOWN} more"] if len(every) > NAMES_SHOWN else []
    return [repr(item) for item in every[:NAMES_SHOWN]] + rest
