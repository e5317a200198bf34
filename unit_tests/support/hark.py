"""A reader and a writer of checkpoints, from docs/checkpoint-format.md alone."""

import json

import numpy as np
from xxhash import xxh3_64_intdigest as checksum

MAGIC = b"\x89HARK\n\x1a\n"
PIECE = np.dtype(
    {
        "names": [
            "record",
            "writer",
            "part",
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


def read(path):
    """Each record as an array, with its components on the last axis."""
    data = path.read_bytes()
    _, version, _, start, count, _, directory_sum, header_sum = np.frombuffer(
        data, "<u8", 8
    ).tolist()
    assert (data[:8], version) == (MAGIC, 1)
    assert (checksum(data[:56]), checksum(data[start:])) == (header_sum, directory_sum)
    records = json.loads(data[start + 96 * count :])["records"]
    arrays = [
        np.empty(padded(r["shape"], r["components"]), r["type"].replace("byte", "uint8"))
        for r in records
    ]
    for piece in np.frombuffer(data, PIECE, count, start):
        stored = data[piece["offset"] : piece["offset"] + piece["bytes"]]
        assert checksum(stored) == piece["checksum"]
        box = arrays[piece["record"]][tuple(map(slice, piece["lo"], piece["hi"]))]
        box = box.transpose(2, 1, 0, 3) if piece["first_fastest"] else box
        box[...] = np.frombuffer(stored, box.dtype).reshape(box.shape)
    return {r["name"]: a.reshape(*r["shape"], r["components"]) for r, a in zip(records, arrays)}


def write(path, arrays, first_fastest=False, **field_keys):
    """The inverse, for one writer. A name with a slash is a particle attribute, or else a field."""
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
        text = json.dumps({"records": records}).encode()
        directory = np.array(pieces, PIECE).tobytes() + text
        numbers = [1, 1, file.tell(), len(pieces), len(text), checksum(directory)]
        header = MAGIC + np.array(numbers, "<u8").tobytes()
        file.write(directory)
        file.seek(0)
        file.write(header + checksum(header).to_bytes(8, "little"))
    return path
