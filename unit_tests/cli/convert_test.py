"""`haloark convert` keeps every value, and says what it leaves out."""

import unittest

import hark
import numpy as np
from harness import FORMAT_1, HALOARK, HAS_ADIOS2, Test, needs_hdf5, run

RANDOM = np.random.default_rng(7)
ARRAYS = {
    "E field": RANDOM.random((5, 4, 3, 3)),
    "rho": RANDOM.random((5, 4, 3, 1), "f4"),
    "ions/position": RANDOM.random((9, 2)),
    "ions/id": np.arange(2**63, 2**63 + 9, dtype="u8").reshape(9, 1),
}


@needs_hdf5
class Convert(Test):
    def setUp(self):
        super().setUp()
        self.saved = hark.write(self.folder / "saved.hark", ARRAYS)

    def test_through_openpmd_and_back(self):
        for name in ["pmd.h5"] + ["pmd.bp"] * HAS_ADIOS2:
            between = self.convert(self.saved, name, ranks=3)
            self.succeed(HALOARK, "compare", self.saved, between)
            self.succeed(HALOARK, "compare", self.saved, self.convert(between, "again.hark"))

    def test_every_kind_of_record_goes_through_openpmd(self):
        result = self.succeed(HALOARK, "convert", FORMAT_1, self.folder / "pmd.h5", ranks=2)
        self.assertIn("left out: the ghosts of u beyond its walls", result.stdout)
        before, after = (
            self.inspect(FORMAT_1),
            self.inspect(self.convert(self.folder / "pmd.h5", "again.hark")),
        )
        self.assertEqual(after.pop("u")["shape"], [7, 4])
        del before["u"]
        self.assertEqual(after, before)

    def test_a_format_takes_what_it_can_hold(self):
        result = self.succeed(
            HALOARK, "convert", self.saved, self.folder / "fpm.h5", "--to", "openfpm"
        )
        self.assertIn("left out: rho", result.stdout)
        flags = result.stdout.split("read it with ")[1].split()
        arrays = hark.read(self.convert(self.folder / "fpm.h5", "again.hark", *flags))
        np.testing.assert_equal(
            arrays, {"position": ARRAYS["ions/position"], "property0": ARRAYS["ions/id"]}
        )

    def test_a_raw_file_takes_one_field(self):
        self.assert_refused(run(HALOARK, "convert", self.saved, self.folder / "f.bin"), "--records")
        raw = self.convert(self.saved, "f.bin", "--records", "rho", ranks=2)
        self.assertEqual(raw.read_bytes(), ARRAYS["rho"].tobytes("F"))
        flags = ["--records", "rho", "--cells", "5x4x3", "--type", "float32"]
        self.succeed(HALOARK, "compare", self.saved, raw, *flags)

    def test_the_flags_that_it_prints_read_a_tiled_file(self):
        tiled = self.folder / "tiled"
        flags = ["--to", "raw", "--records", "rho", "--layout", "log", "--tile", "1x2x3"]
        printed = self.succeed(HALOARK, "convert", self.saved, tiled, *flags).stdout
        again = self.convert(tiled, "again.hark", *printed.split("read it with ")[1].split())
        np.testing.assert_equal(hark.read(again), {"field": ARRAYS["rho"]})

    def test_one_component_can_be_chosen(self):
        self.assertEqual(list(self.inspect(self.saved, "--records", "E field/y")), ["E field/y"])

    def test_a_damaged_input_leaves_no_output(self):
        data = bytearray(self.saved.read_bytes())
        data[100] ^= 1
        self.saved.write_bytes(data)
        self.assert_exits(1, HALOARK, "convert", self.saved, self.folder / "pmd.h5", ranks=2)
        self.assertEqual(list(self.folder.iterdir()), [self.saved])


if __name__ == "__main__":
    unittest.main()
