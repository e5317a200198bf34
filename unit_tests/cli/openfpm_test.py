"""OpenFPM's files, byte for byte."""

import unittest

import h5py
import numpy as np
from harness import HALOARK, SAMPLES, Test, expected, needs_hdf5, needs_samples, run
from records import read_all

SAMPLE = "openfpm/pdata_vector_dist_24.h5"
SAMPLE_TYPES = ["--position", "float32x3", "--properties", "float32x3"]
CELL = np.dtype([("a", "f4"), ("b", "f8", 2)], align=True)
CELL_TYPES = ["--dimension", "2", "--properties", "float32,float64x2"]


def numbers(*values):
    return np.array(values, "i8").tobytes()


def grid_block(cells, boxes, ghosts):
    """`cells` goes by x and then y."""
    bodies, descriptors = b"", b""
    for (x0, x1), (y0, y1) in boxes:
        size = np.array([x1 - x0, y1 - y0]) + 2 * ghosts
        patch = np.zeros(size[::-1], CELL)
        owned = patch[ghosts : size[1] - ghosts, ghosts : size[0] - ghosts]
        for name in CELL.names:
            owned[name] = cells[name][x0:x1, y0:y1].swapaxes(0, 1)
        bodies += numbers(*size) + patch.data.tobytes()
        own = (ghosts, ghosts, *(size - 1 - ghosts))
        descriptors += numbers(0, 0, *(size - 1), *own, x0 - ghosts, y0 - ghosts, 0)
    return numbers(len(boxes)) + bodies + numbers(len(boxes)) + descriptors


@needs_hdf5
class OpenFpm(Test):
    def write(self, dataset, blocks, lengths=None):
        with h5py.File(self.folder / "fpm.h5", "w") as file:
            file[dataset] = np.frombuffer(b"".join(blocks), "i1")
            file["metadata"] = np.array(lengths or [len(block) for block in blocks], "i4")
        return self.folder / "fpm.h5"

    @needs_samples
    def test_the_sample_has_its_known_values(self):
        found = self.inspect(SAMPLES / SAMPLE, *SAMPLE_TYPES, ranks=5)
        known = expected(SAMPLE)
        self.assertEqual(len(found), 6)
        for number, axis in enumerate("xyz"):
            self.assert_statistics(found[f"position/{axis}"], known["position"][axis])
            self.assert_statistics(found[f"property0/{axis}"], known["property"][str(number)])

    @needs_samples
    def test_the_sample_is_written_again_with_the_same_bytes(self):
        for between in ("saved.hark", "openpmd.h5"):
            saved = self.convert(SAMPLES / SAMPLE, between, *SAMPLE_TYPES, ranks=3)
            again = self.convert(saved, "again.h5", "--to", "openfpm", ranks=2)
            with h5py.File(SAMPLES / SAMPLE) as theirs, h5py.File(again) as ours:
                for name in ("vector_dist", "metadata"):
                    self.assertEqual(ours[name].dtype, theirs[name].dtype)
                    np.testing.assert_array_equal(ours[name], theirs[name])

    def test_a_grid_with_ghosts_padding_and_an_empty_rank(self):
        cells = np.zeros((5, 4), CELL)
        cells["a"], cells["b"] = np.arange(20).reshape(5, 4), np.arange(40).reshape(5, 4, 2)
        owners = [[((0, 2), (0, 4)), ((2, 5), (0, 1))], [], [((2, 5), (1, 4))]]
        path = self.write("grid_dist", [grid_block(cells, boxes, 1) for boxes in owners])
        saved = self.convert(path, "saved.hark", *CELL_TYPES, ranks=2)
        known = {"property0": cells["a"], "property1": cells["b"]}
        np.testing.assert_equal(read_all(saved), known)

        with h5py.File(self.convert(saved, "again.h5", "--to", "openfpm")) as ours:
            block = grid_block(cells, [((0, 5), (0, 4))], 0)
            self.assertEqual(ours["grid_dist"][...].tobytes(), block)
            self.assertEqual(ours["metadata"].dtype, "i8")

    def test_a_bad_file_or_type_gives_one_error(self):
        block = numbers(1, 7, 1, 7)
        for blocks, lengths, flags, phrase in (
            ([block], None, [], "--position"),
            ([block], None, ["--position", "float64", "--properties", "int16"], "8 bytes, not 2"),
            ([block], [31], ["--position", "float64"], "/metadata"),
            ([block], [-(2**31)], ["--position", "float64"], "/metadata"),
            ([numbers(0, 0), numbers(2**60, 7)], None, ["--position", "float64"], "block 1"),
        ):
            path = self.write("vector_dist", blocks, lengths)
            self.assert_refused(run(HALOARK, "inspect", path, *flags, ranks=2), "fpm.h5", phrase)


if __name__ == "__main__":
    unittest.main()
