"""Whole checkpoints, through the Python package."""

import haloark


def read_all(path):
    """Each record as an array, which is masked if the record has gaps."""
    with haloark.open(path) as file:
        return {name: (one.masked if one.has_gaps else one)[...] for name, one in file.items()}
