"""The Python package names the file and the cause, and never gives wrong values."""

import json
import os
import pickle
import shutil
import struct
import tracemalloc
import unittest

import hark
import numpy as np
from harness import FORMAT_1, FORMAT_2, HAS_BLOSC
from python_case import PythonTest
from records import read_all

import haloark
from haloark import DamagedError, Error


def with_header(data):
    return data[:56] + struct.pack("<Q", hark.checksum(data[:56])) + data[64:]


def forged(change):
    """format1.hark with sound checksums, after a change to its table and its JSON."""
    data = FORMAT_1.read_bytes()
    offset, count = struct.unpack_from("<2Q", data, 24)
    table = np.frombuffer(data, hark.PIECE, count, offset).copy()
    listing = json.loads(data[offset + table.nbytes :])
    change(table, listing)
    text = json.dumps(listing).encode()
    directory = table.tobytes() + text
    numbers = struct.pack("<2Q", len(text), hark.checksum(directory))
    return with_header(data[:40] + numbers + data[56:offset] + directory)


class Errors(PythonTest):
    def assert_fails(self, kind, path, *phrases):
        before = os.listdir("/dev/fd")
        try:
            read_all(path)
        except Error as error:
            # The traceback is alive here, so nothing has been closed by being collected.
            self.assertEqual(os.listdir("/dev/fd"), before)
            self.assertIs(type(error), kind, error)
            for phrase in (str(path), *phrases):
                self.assertIn(phrase, str(pickle.loads(pickle.dumps(error))))
        else:
            self.fail(f"no error with {phrases}")

    def holding(self, data):
        (self.folder / "bad.hark").write_bytes(data)
        return self.folder / "bad.hark"

    def test_a_changed_byte_anywhere_is_damage(self):
        for sample in (FORMAT_1, FORMAT_2):
            data = sample.read_bytes()
            for place in [*range(64), *range(64, len(data), 23)]:
                changed = data[:place] + bytes([data[place] ^ 4]) + data[place + 1 :]
                self.assert_fails(DamagedError, self.holding(changed), "fails its checksum")

    def test_a_damaged_piece_spoils_only_its_own_slices(self):
        data = FORMAT_2.read_bytes()
        last_row = np.arange(700, 704, dtype="f4").tobytes()
        with haloark.open(self.holding(data.replace(last_row, bytes(16)))) as file:
            self.assertEqual(file["u"][1].tolist(), [0, 1, 2, 3])
            with self.assertRaisesRegex(DamagedError, "bad.hark.*piece of 'u'.*checksum"):
                file["u"][8]

    def test_another_length(self):
        for sample in (FORMAT_1, FORMAT_2):
            data = sample.read_bytes()
            for length in (0, 5, 63, 64, 1000, len(data) - 1):
                self.assert_fails(DamagedError, self.holding(data[:length]), "cut short")
            self.assert_fails(DamagedError, self.holding(data + b"\0"), "too long")

    def test_what_is_no_checkpoint(self):
        for data in (b"text", b"\x89HDF\r\n\x1a\n" + bytes(99)):
            self.assert_fails(Error, self.holding(data), "not a haloark checkpoint")
        self.assert_fails(Error, self.folder / "gone.hark", "No such file")
        (self.folder / "gone.hark.partial-1-2-3").touch()
        self.assert_fails(Error, self.folder / "gone.hark", "haloark recover")
        shutil.copy(FORMAT_2, self.folder / "step-000012.hark")
        self.assert_fails(Error, self.folder, "series", "step-000012.hark")

    def test_what_needs_a_newer_reader(self):
        data = FORMAT_2.read_bytes()
        self.assert_fails(Error, self.holding(with_header(data[:8] + b"\3" + data[9:])), "format 3")
        for change in (
            lambda _, listing: listing.update(requires=["zfp"]),
            lambda _, listing: listing["records"][2].update(requires=["zfp"], type="float8"),
        ):
            self.assert_fails(Error, self.holding(forged(change)), "newer", "zfp")
        harmless = forged(lambda _, listing: listing.update(requires=[], unknown=1))
        np.testing.assert_equal(read_all(self.holding(harmless)), read_all(FORMAT_1))

    def test_a_record_that_contradicts_itself(self):
        for number, keys, phrase in [
            (2, {"shape": [2**50]}, "leave a gap"),
            (2, {"shape": [2**59]}, "limits"),
            (2, {"shape": [1]}, "does not fit"),
            (2, {"shape": [-1]}, "-1"),
            (2, {"shape": None}, "impossible"),
            (2, {"type": "float32"}, "does not fit"),
            (2, {"type": "object"}, "unknown"),
            (2, {"name": "step"}, "twice"),
            (2, {"kind": "field"}, "lacks the key 'nodal'"),
            (2, {"metadata": {"time": 1}}, "not lists"),
            (-1, {"component_shape": [2]}, "another shape"),
            (-1, {"lower_walls": [0, 0]}, "its grid"),
        ]:
            with self.subTest(keys):
                data = forged(lambda _, all, n=number, k=keys: all["records"][n].update(k))
                self.assert_fails(DamagedError, self.holding(data), phrase)

    def test_pieces_that_overlap_do_not_hide_a_gap(self):
        def change(table, listing):
            piece = np.flatnonzero(table["record"] == 3)[1]
            table["lo"][piece, 0], table["hi"][piece, 0] = 0, 1

        self.assert_fails(DamagedError, self.holding(forged(change)), "'seed' overlap")

    @unittest.skipUnless(HAS_BLOSC, "this build has no Blosc")
    def test_a_compressed_piece_that_lies(self):
        sound = self.rewritten({"u": np.zeros((999, 1))}, "--compress").read_bytes()
        save, json_bytes = struct.unpack_from("<Q20xI", sound, 16)
        _, offset, _ = struct.unpack_from("<3q", sound, 64 + json_bytes)
        for place, word, phrase in [(4, 2**30, "claims 1073741824 bytes"), (16, 9999, "expand")]:
            data = bytearray(sound)
            table = np.frombuffer(data, hark.PIECE, 1, offset)
            start, length = int(table["offset"][0]), int(table["bytes"][0])
            struct.pack_into("<I", data, start + place, word)
            table["checksum"] = hark.checksum(data[start : start + length])
            seal = hark.checksum(table.tobytes(), seed=(save + offset) % 2**64)
            struct.pack_into("<Q", data, offset + table.nbytes, seal)
            tracemalloc.start()
            self.addCleanup(tracemalloc.stop)
            self.assert_fails(DamagedError, self.holding(data), "'u'", phrase)
            self.assertLess(tracemalloc.get_traced_memory()[1], 2**24)

    def test_parts(self):
        path = self.driven("SavesEveryKind", "parts")
        other = self.driven("SavesEveryKind", "parts", "other.hark")
        part = path / "part-000002"
        self.assert_fails(Error, part, "part 2", "folder")
        self.assert_fails(Error, path / "index", "the index", "folder")
        part.write_bytes(part.read_bytes()[:-1])
        self.assert_fails(DamagedError, path, part.name, "cut short")
        shutil.copy(other / part.name, part)
        self.assert_fails(DamagedError, path, part.name, "another save")
        shutil.copy(path / "part-000001", part)
        self.assert_fails(DamagedError, path, part.name, "contents of part 1")
        part.unlink()
        self.assert_fails(DamagedError, path, part.name, "missing")
        (path / "index").unlink()
        self.assert_fails(DamagedError, path, "index is missing")

    def test_two_saves_are_never_mixed(self):
        path = self.rewritten({"u": np.full((4, 1), 1.0)})
        old = path.read_bytes()
        with haloark.open(path) as file:
            self.rewritten({"u": np.full((4, 1), 2.0)})
            self.assertEqual(file["u"][...].tolist(), [1] * 4)
        os.utime(path, (0, 0))  # a file's time is too coarse for a test
        with haloark.open(path) as file:
            path.write_bytes(old)
            self.assertRaisesRegex(Error, "rewritten.hark.*changed", np.asarray, file["u"])
        with haloark.open(self.driven("SavesEveryKind", "parts")) as file:
            file["u"][0]
            self.driven("SavesEveryKind", "parts")
            self.assertRaisesRegex(Error, "driven.hark.*another save", np.asarray, file["u"])

    def test_parts_are_found_from_another_working_directory(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.driven("SavesEveryKind", "parts").parent)
        with haloark.open("driven.hark") as file:
            os.chdir("/")
            self.assertEqual(file["u"][8, 3], 703)

    def test_a_text_of_each_rank_needs_its_writer(self):
        data = forged(lambda _, listing: listing["records"][4].update(kind="text"))
        with haloark.open(self.holding(data)) as file:
            self.assertRaisesRegex(Error, "'state' has a text for each writer", file["state"].text)
            self.assertEqual([file["state"].text(w) for w in range(3)], ["", "\1", "\2\3"])

    def test_a_wrong_call(self):
        with haloark.open(FORMAT_2) as file:
            with self.assertRaisesRegex(KeyError, "format2.hark.*no record 'v'.*'step'") as caught:
                file["v"]
            self.assertIsInstance(caught.exception, Error)
            self.assertRaisesRegex(Error, "'u' is not a text", file["u"].text)
            self.assertRaisesRegex(Error, "'u' has no range", file["u"].of_writer, 0)
            self.assertRaisesRegex(Error, "'step' is not a field", file["step"].coordinates)
            self.assertRaises(IndexError, file["seed"].of_writer, 3)
        self.assertRaisesRegex(Error, "format2.hark.*closed", np.asarray, file["u"])


if __name__ == "__main__":
    unittest.main()
