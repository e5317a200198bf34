"""A writer of input files for the tests, from docs/checkpoint-format.md alone."""

import json

import numpy as np
from xxhash import xxh3_64_intdigest as checksum

MAGIC = b"\x89HARK\n\x1a\n"
PIECE = np.dtype(
    {
        "names": [
            "record",
            "writer",
            "codec",
            "first_fastest",
            "offset",
            "bytes",
            "checksum",
            "lo",
            "hi",
        ],
        "formats": ["<u8", "<u8", "<u4", "<u4", "<u8", "<u8", "<u8", "<3i8", "<3i8"],
    }
)


def padded(shape, components):
    return (*[*shape, 1, 1, 1][:3], components)


def write(path, arrays, first_fastest=False, grids=(), **field_keys):
    """In format 1. An array's last axis is its components, and a slash names a particle attribute.

    The first writer has all the pieces. `haloark convert` deals them out to those of the `grids`.
    """
    records, pieces = [], []
    with path.open("wb") as file:
        file.seek(64)
        for name, array in arrays.items():
            *shape, components = array.shape
            record = {
                "name": name,
                "type": array.dtype.name,
                "components": components,
                "shape": shape,
            }
            zeros = [0] * len(shape)
            field = {"nodal": [False] * len(shape), "lower_walls": zeros, "upper_walls": zeros}
            species = {"kind": "particles", "species": name.rpartition("/")[0]}
            record |= species if "/" in name else {"kind": "field"} | field | field_keys
            whole = array.reshape(padded(shape, components))
            rows = max(1, 2**23 // max(1, whole[:1].nbytes))
            for row in range(0, shape[0], rows):
                box = whole[row : row + rows]
                stored = (box.transpose(2, 1, 0, 3) if first_fastest else box).tobytes()
                place = (file.tell(), len(stored), checksum(stored))
                corners = ((row, 0, 0), (row + len(box), *box.shape[1:3]))
                pieces.append((len(records), 0, 0, first_fastest, *place, *corners))
                file.write(stored)
            records.append(record)
        text = json.dumps({"records": records, "grids": grids}).encode()
        directory = np.array(pieces, PIECE).tobytes() + text
        writers = len(grids[0]["blocks"]) if grids else 1
        numbers = [1, writers, file.tell(), len(pieces), len(text), checksum(directory)]
        header = MAGIC + np.array(numbers, "<u8").tobytes()
        file.write(directory)
        file.seek(0)
        file.write(header + checksum(header).to_bytes(8, "little"))
    return path
