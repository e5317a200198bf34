"""A reader and a writer of checkpoints, from docs/checkpoint-format.md alone."""

import json
import struct
from importlib import import_module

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


def listing_1(data):
    _, _, _, start, count, _, directory_sum = np.frombuffer(data, "<u8", 7).tolist()
    assert checksum(data[start:]) == directory_sum
    pieces = [(data, piece) for piece in np.frombuffer(data, PIECE, count, start)]
    return json.loads(data[start + 96 * count :])["records"], pieces


def listing_2(data, path):
    save, _, _, _, writers, json_bytes, json_sum = struct.unpack_from("<QQIIIIQ", data, 16)

    def unit(file, offset, dtype, count):
        end = offset + np.dtype(dtype).itemsize * count
        seal = checksum(file[offset:end], seed=(save + offset) % 2**64)
        assert seal.to_bytes(8, "little") == file[end : end + 8]
        return np.frombuffer(file, dtype, count, offset)

    offset = 64 + json_bytes
    assert checksum(data[64:offset]) == json_sum
    listing = json.loads(data[64:offset])
    for grid in listing["grids"]:
        entries = grid.get("blocks", 0)
        while entries > 0:
            nodes = -(-entries // 32)
            offset += 64 * entries + 8 * nodes
            entries = nodes if nodes > 1 else 0
    lists = 1 + max([record.get("list", -1) for record in listing["records"]], default=-1)
    words = 3 + lists + 6 * len(listing["grids"])
    pieces = []
    for writer in range(writers):
        part, table, count = unit(data, offset + writer * 8 * (words + 1), "<i8", words)[
            :3
        ].tolist()
        file = (path / f"part-{part:06}").read_bytes() if part else data
        pieces += [(file, piece) for piece in unit(file, table, PIECE, count)]
    return listing["records"], pieces


def read(path):
    """Each record as an array, with its components on the last axes, and zeros in any gaps."""
    data = (path / "index" if path.is_dir() else path).read_bytes()
    assert (data[:8], data[56:64]) == (MAGIC, checksum(data[:56]).to_bytes(8, "little"))
    records, pieces = listing_1(data) if data[8] == 1 else listing_2(data, path)
    arrays = [
        np.zeros(padded(r["shape"], r["components"]), r["type"].replace("byte", "uint8"))
        for r in records
    ]
    for file, piece in pieces:
        stored = file[piece["offset"] : piece["offset"] + piece["bytes"]]
        assert checksum(stored) == piece["checksum"]
        if piece["codec"] == 1:
            stored = import_module("blosc").decompress(stored)
        box = arrays[piece["record"]][tuple(map(slice, piece["lo"], piece["hi"]))]
        box = box.transpose(2, 1, 0, 3) if piece["first_fastest"] else box
        box[...] = np.frombuffer(stored, box.dtype).reshape(box.shape)
    return {
        r["name"]: a.reshape(*r["shape"], *r.get("component_shape", [r["components"]]))
        for r, a in zip(records, arrays)
    }


def write(path, arrays, first_fastest=False, **field_keys):
    """The inverse, in format 1 and for one writer. A name with a slash is a particle attribute."""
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
