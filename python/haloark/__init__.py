"""Reads haloark's checkpoints into NumPy and xarray, without MPI."""

from ._checkpoint import Checkpoint, open
from ._errors import DamagedError, Error, GapError, NoRecordError
from ._record import Record

__version__ = "0.2.0"
__all__ = ["Checkpoint", "DamagedError", "Error", "GapError", "NoRecordError", "Record", "open"]
