"""The Python package gives what the library saved, and reads no more than it must."""

import os
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from harness import BUILD, FORMAT_1, FORMAT_2, HAS_BLOSC
from python_case import MODES, PythonTest, count, reads

import haloark

COMPRESS = ["--compress"] * HAS_BLOSC
X, Y = np.mgrid[-1:8, 0:4]
U = (100 * X + Y).astype("f4")  # of Driven.SavesEveryKind


def numbered(*shape, dtype="f8"):
    return np.arange(np.prod(shape)).astype(dtype).reshape(shape)


class EveryKind(PythonTest):
    def assert_holds_every_kind(self, file):
        self.assertEqual((file.writers, file.species), (3, ("electrons",)))
        self.assertEqual(list(file)[:3], ["step", "title", "times"])
        self.assertEqual((file["step"].shape, int(file["step"]), file["step"][()]), ((), 12, 12))
        self.assertEqual(file["title"].text(), 'Landau "damping"')
        self.assertEqual(list(file["times"]), [0.5, 1.5])
        seed, state, ids = file["seed"], file["state"], file["electrons/id"]
        self.assertEqual([seed[seed.of_writer(w)].tolist() for w in range(3)], [[0], [7], [14]])
        self.assertEqual(
            [state[state.of_writer(w)].tobytes() for w in range(3)], [b"", b"\1", b"\2\3"]
        )
        self.assertEqual(
            [ids.of_writer(w) for w in range(3)], [slice(0, 0), slice(0, 10), slice(10, 30)]
        )
        self.assertEqual((ids - (2**60 + 1)).tolist(), [*range(10, 40)])
        u = file["u"]
        np.testing.assert_array_equal(np.asarray(u), U, strict=True)
        np.testing.assert_array_equal(u[u.interior], U[1:-1])
        self.assertEqual((u.kind, u.nodal, u.periodic), ("field", (True, False), (False, True)))
        self.assertEqual((u.ndim, len(u), u.size, u.nbytes, u.time), (2, 9, 36, 144, None))

    def assert_holds_a_level(self, level):
        self.assertEqual((level.shape, level.time), ((288, 2, 3), 0.5))
        self.assertEqual(level.metadata["domainEnd"], [72])
        np.testing.assert_array_equal(level[5::8, 1, 2], np.arange(36))
        cells = np.arange(288)[:, None, None] + np.zeros((2, 3), int)
        expected = np.ma.masked_where(cells % 8 >= 6, cells // 8)
        self.assertEqual(level.masked[...].tolist(), expected.tolist())
        self.assertIs(level.masked[6, 0, 0], np.ma.masked)
        self.assertTrue(np.isnan(np.asarray(level.masked[6])).all())
        for read in (lambda: level[5:7], lambda: np.asarray(level), lambda: level + 1):
            self.assertRaisesRegex(haloark.GapError, "hark.*'f'.*never saved", read)

    def test_the_samples(self):
        with haloark.open(FORMAT_1) as first, haloark.open(str(FORMAT_2)) as second:
            self.assertEqual((first.format, second.format), (1, 2))
            self.assert_holds_every_kind(first)
            self.assert_holds_every_kind(second)
            self.assert_holds_a_level(second["f"])

    def test_what_is_written_today(self):
        for mode in MODES:
            with self.subTest(mode), haloark.open(self.driven("SavesEveryKind", mode)) as file:
                self.assert_holds_every_kind(file)
                self.assert_holds_a_level(file["f"])

    def test_each_node_of_a_level_is_found_alone(self):
        expected = np.ma.masked_all((8, 5), int)
        for xs, ys in [((0, 1, 2), (0, 1)), ((2, 3, 4), (1, 2, 3)), ((6, 7, 0), (2, 3, 4))]:
            expected[np.ix_(xs, ys)] = np.add.outer(100 * np.array(xs), ys)
        with haloark.open(self.driven("SavesALevelOfNodes")) as file:
            u = file["u"].masked
            self.assertEqual(u[...].tolist(), expected.tolist())
            alone = [[u[x, y : y + 1].tolist()[0] for y in range(5)] for x in range(8)]
            self.assertEqual(alone, expected.tolist())
            self.assertEqual(file["u"].coordinates()["y"].tolist(), [0, 1, 3, 7, 15])

    def test_each_type_and_an_empty_species(self):
        names = ["bool", "float32", "float64"]
        names += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
        arrays = {name: numbered(50, 2, dtype=name) for name in names}
        arrays["none/position"] = np.empty((0, 3))
        with haloark.open(self.rewritten(arrays, *COMPRESS)) as file:
            for name, array in arrays.items():
                np.testing.assert_array_equal(file[name][...], array, strict=True)

    def test_a_run_has_the_sums_that_the_command_finds(self):
        flags = ["--grid", 8, "--particles", 3000, "--steps", 2, "--checkpoint-every", 2]
        self.succeed(BUILD / "bin/haloark-alpine", "landau", *flags, "--out", self.folder, ranks=4)
        path = self.folder / "step-000002.hark"
        known = self.inspect(path)
        for one in (path, self.convert(path, "parts.hark", "--parts", 3, *COMPRESS, ranks=3)):
            with haloark.open(one) as file:
                self.assertEqual(sorted(file["electrons/id"]), [*range(3000)])
                found = {
                    f"electrons/velocity/{'xyz'[i]}": file["electrons/velocity"][:, i]
                    for i in range(3)
                }
                for name, values in (found | {"potential": file["potential"][...]}).items():
                    self.assertEqual(
                        [values.min(), values.max()], [known[name]["min"], known[name]["max"]]
                    )
                    self.assertAlmostEqual(values.sum(), known[name]["sum"], delta=1e-9)

    def test_it_is_a_mapping_and_says_what_it_has(self):
        with haloark.open(FORMAT_2) as file:
            self.assertEqual((len(file), "u" in file, "v" in file), (11, True, False))
            self.assertIsNone(file.get("v"))
            self.assertTrue(file["step"] == 12 and file["step"])
            self.assertEqual(np.asarray(file["u"], "f8").dtype, "f8")
            self.assertEqual(np.mean(file["times"]), 1)
            self.assertRegex(
                repr(file), r"(?s)format2.hark.*writers=3.*'u': field, float32 \(9, 4\)"
            )
            file["u"][...][...] = 0
            np.testing.assert_array_equal(file["u"], U)
            self.assertRaises(TypeError, np.negative, U, out=file["u"])
            self.assertRaises(TypeError, len, file["step"])
            self.assertRaises(TypeError, float, file["times"])


def drawn_index(random, shape):
    def bound(extent):
        return None if random.random() < 0.4 else int(random.integers(-extent - 2, extent + 3))

    def item(extent):
        step = [None, 1, 2, 3, 7, -1, -2, -5, 2**70][random.integers(9)]
        return [
            *[slice(bound(extent), bound(extent), step)] * 4,
            int(random.integers(-extent - 1, extent + 1)),
            random.integers(-extent, extent),
            random.integers(-extent, extent, random.integers(4)).tolist(),
            random.integers(0, extent, (2, 1), "u2"),
            random.random(extent) < 0.5,
        ][random.integers(9)]

    items = [item(extent) for extent in shape]
    first, end = sorted(random.integers(len(shape) + 1, size=2))
    mask = [random.random(shape[first:end]) < 0.3] * int(end > first)
    items[first:end] = [items[first:end], [...], [], mask][random.integers(4)]
    if random.random() < 0.3:
        items.insert(random.integers(len(items) + 1), None)
    return tuple(items)


class Slicing(PythonTest):
    def assert_slices_like(self, record, array):
        random = np.random.default_rng(11)
        for _ in range(400):
            key = drawn_index(random, array.shape)
            try:
                expected = array[key]
            except IndexError:
                self.assertRaises(IndexError, record.__getitem__, key)
                continue
            try:
                found = record[key]
            except IndexError:
                # NumPy does not check an array's bounds if the result is empty.
                self.assertEqual(np.size(expected), 0, key)
                continue
            self.assertEqual((type(found), np.shape(found)), (type(expected), np.shape(expected)))
            self.assertEqual(found.tolist(), expected.tolist(), key)

    def test_a_field_with_walls_and_nodes_in_many_blocks(self):
        array = numbered(14, 6, 5, 6)
        keys = {"lower_walls": [2, 0, 0], "upper_walls": [1, 0, 1], "nodal": [True, True, False]}
        keys |= {"periodic": [False, True, False], "component_shape": [2, 3]}
        cuts = [[0, 1, 4, 5, 10], [0, 2, 3, 6], [0, 1, 2, 4]]
        path = self.in_blocks(array, cuts, "--parts", 2, *COMPRESS, ranks=2, **keys)
        with haloark.open(path) as file:
            self.assert_slices_like(file["u"], array.reshape(14, 6, 5, 2, 3))

    def test_a_uniform_grid_that_is_cut_unevenly_on_two_axes(self):
        flags = ["--grid", 8, "--particles", 512, "--steps", 1, "--checkpoint-every", 1]
        self.succeed(BUILD / "bin/haloark-alpine", "landau", *flags, "--out", self.folder, ranks=6)
        with haloark.open(self.folder / "step-000001.hark") as file:
            self.assert_slices_like(file["potential"], file["potential"][...])

    def test_a_field_whose_first_index_is_fastest(self):
        array = numbered(5, 4, 3, 2)
        self.rewritten({"u": array}, first_fastest=True, listed_axes=[2, 1, 0])
        for name in ("source.hark", "rewritten.hark"):
            with haloark.open(self.folder / name) as file:
                self.assert_slices_like(file["u"], array)

    def test_the_samples(self):
        for path in (FORMAT_1, FORMAT_2):
            with haloark.open(path) as file:
                self.assert_slices_like(file["u"], U)
                self.assert_slices_like(file["step"], np.array(12))
                self.assert_slices_like(file["electrons/id"], 2**60 + 1 + np.arange(10, 40))
        with haloark.open(FORMAT_2) as file:
            self.assert_slices_like(file["f"].masked, file["f"].masked[...])

    def test_what_is_no_index(self):
        with haloark.open(FORMAT_2) as file:
            for key in (1.0, "x", True, [0.5], (..., ...), (0, 0, 0), 2**70, [9], np.ones(8, bool)):
                self.assertRaises(IndexError, file["u"].__getitem__, key)

    def test_threads_share_a_file(self):
        with haloark.open(FORMAT_2) as file, ThreadPoolExecutor(4) as pool:
            rows = list(pool.map(file["u"].__getitem__, [*range(9)] * 20))
        np.testing.assert_array_equal(rows, np.tile(U, (20, 1)))


class Laziness(PythonTest):
    def assert_reads(self, path, name, key, tables, pieces):
        with reads() as subjects, haloark.open(path) as file:
            self.assertEqual(subjects, ["its header", "its list of records"])
            values = file[name][key]
        self.assertEqual((count(subjects, "table"), count(subjects, "piece")), (tables, pieces))
        return values, subjects

    def test_a_slice_of_1600_writers_reads_only_its_own(self):
        array = numbered(80, 80, 1)
        path = self.in_blocks(array, [range(0, 81, 2)] * 2)
        for key, blocks in [
            (np.s_[41, 7], 1),
            (np.s_[1:3, 1:3], 4),
            (np.s_[:, -1], 40),
            (np.s_[::-20, ::40], 8),
            (np.s_[[79, 0, 1], 5], 2),
            (np.s_[5:5], 0),
            (np.s_[...], 1600),
        ]:
            with self.subTest(key):
                values, subjects = self.assert_reads(path, "u", key, blocks, blocks)
                np.testing.assert_array_equal(values, array[..., 0][key])
                self.assertEqual(count(subjects, "row"), blocks)
                self.assertLessEqual(subjects.count("a list of blocks"), 6 * blocks)  # of 53

    def test_uniform_grids_lists_and_values(self):
        self.assert_reads(FORMAT_2, "u", np.s_[:2], tables=1, pieces=1)
        self.assert_reads(FORMAT_2, "u", np.s_[::8], tables=2, pieces=2)
        self.assert_reads(FORMAT_2, "step", (), tables=1, pieces=1)
        # A piece has 256 bytes, or 10 positions, and the writers have 0, 10 and 20.
        self.assert_reads(FORMAT_2, "electrons/position", np.s_[10:20], tables=1, pieces=1)
        self.assert_reads(FORMAT_2, "electrons/position", np.s_[::29, 0], tables=2, pieces=2)

    def test_format_1_and_iterating(self):
        with haloark.open(FORMAT_1) as file, reads() as subjects:
            file["u"][0]
            self.assertEqual(len(subjects), 1)
            self.assertEqual(len(list(file["electrons/id"])), 30)
            self.assertEqual(len(subjects), 3)

    def test_no_descriptor_is_left(self):
        path = self.driven("SavesEveryKind", "parts")
        before = len(os.listdir("/dev/fd"))
        with haloark.open(path) as file:
            file["u"][...]
            self.assertEqual(len(os.listdir("/dev/fd")), before + 1)
        np.testing.assert_array_equal(haloark.open(path)["u"][...], U)
        self.assertEqual(len(os.listdir("/dev/fd")), before)


if __name__ == "__main__":
    unittest.main()
