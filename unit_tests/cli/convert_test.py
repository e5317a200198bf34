"""`haloark convert` keeps every value, and says what it leaves out."""

import os
import unittest

import hark
import numpy as np
from harness import (
    FORMAT_1,
    FORMAT_2,
    HALOARK,
    HAS_ADIOS2,
    Test,
    drive,
    needs_adios2,
    needs_hdf5,
    run,
)
from records import read_all

RANDOM = np.random.default_rng(7)
ARRAYS = {
    "E field": RANDOM.random((5, 4, 3, 3)),
    "rho": RANDOM.random((5, 4, 3, 1), "f4"),
    "ions/position": RANDOM.random((9, 2)),
    "ions/id": np.arange(2**63, 2**63 + 9, dtype="u8").reshape(9, 1),
}
AS_READ = {name: array.squeeze() for name, array in ARRAYS.items()}


def listed(path):
    """A point in a gap is None."""
    return {name: array.tolist() for name, array in read_all(path).items()}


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

    def test_a_checkpoint_keeps_its_writers_gaps_and_tensors(self):
        for sample, ranks in [(FORMAT_1, 2), (FORMAT_2, 1), (FORMAT_2, 4)]:
            copy = self.convert(sample, "copy.hark", "--parts", 2, ranks=ranks)
            self.assertEqual(listed(copy), listed(sample))
            self.succeed(HALOARK, "verify", copy)
            self.succeed(HALOARK, "compare", sample, copy, ranks=2)
            result = drive("LoadsEveryKind", copy, ranks=2)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertEqual(self.inspect(copy)["f/5"]["sum"], 6 * sum(range(36)))
        self.succeed(HALOARK, "compare", copy, self.convert(copy, "pmd.h5"), "--records", "f")

    def test_times_and_domains_mean_the_same_in_openpmd(self):
        self.assertEqual(drive("SavesRecordsOfTwoTimes", self.saved, ranks=2).returncode, 0)
        between = self.convert(self.saved, "pmd.h5")
        for other in (between, self.convert(between, "again.hark")):
            self.succeed(HALOARK, "compare", self.saved, other)

    def test_a_series_is_converted_whole_or_not_at_all(self):
        run_folder = self.folder / "run"
        run_folder.mkdir()
        steps = [
            hark.write(run_folder / f"step-00000{step}.hark", {"u": np.full((4, 1), 1.0 * step)})
            for step in (1, 2)
        ]
        series = self.convert(run_folder, "run.h5", ranks=2)
        back = self.inspect(self.convert(series, "back.hark"))
        self.assertEqual(
            {name: back[name]["sum"] for name in back}, {"1/meshes/u": 4, "2/meshes/u": 8}
        )
        self.assert_refused(run(HALOARK, "compare", steps[1], series), "several iterations")
        self.succeed(HALOARK, "compare", series, steps[1], "--records", 2)
        self.assert_refused(
            run(HALOARK, "convert", series, self.folder / "one.h5", "--iteration", 2), "--records"
        )
        for step in steps:
            self.succeed(HALOARK, "convert", step, self.folder / "run.vtkhdf", "--append")

        before = series.read_bytes(), sorted(self.folder.iterdir())
        steps[1].write_bytes(steps[1].read_bytes()[:-1])
        self.assert_exits(1, HALOARK, "convert", run_folder, series, "--force", ranks=2)
        self.assertEqual((series.read_bytes(), sorted(self.folder.iterdir())), before)

    def test_a_format_takes_what_it_can_hold(self):
        result = self.succeed(
            HALOARK, "convert", self.saved, self.folder / "fpm.h5", "--to", "openfpm"
        )
        self.assertIn("left out: rho", result.stdout)
        flags = result.stdout.split("read it with ")[1].split()
        arrays = read_all(self.convert(self.folder / "fpm.h5", "again.hark", *flags))
        np.testing.assert_equal(
            arrays, {"position": AS_READ["ions/position"], "property0": AS_READ["ions/id"]}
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
        np.testing.assert_equal(read_all(again), {"field": AS_READ["rho"]})

    def test_one_component_can_be_chosen(self):
        self.assertEqual(list(self.inspect(self.saved, "--records", "E field/y")), ["E field/y"])

    def test_a_damaged_input_leaves_no_output(self):
        data = bytearray(self.saved.read_bytes())
        data[100] ^= 1
        self.saved.write_bytes(data)
        self.assert_exits(1, HALOARK, "convert", self.saved, self.folder / "pmd.h5", ranks=2)
        self.assertEqual(list(self.folder.iterdir()), [self.saved])


class Destination(Test):
    def setUp(self):
        super().setUp()
        self.saved = hark.write(self.folder / "saved.hark", ARRAYS)

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def assert_keeps_all(self, phrase, *arguments, ranks=None):
        before = self.contents()
        result = self.assert_exits(2, HALOARK, "convert", *arguments, ranks=ranks)
        self.assert_refused(result, phrase)
        self.assertTrue(self.contents() == before)

    def test_out_is_never_in_by_any_name(self):
        (self.folder / "soft.hark").symlink_to("saved.hark")
        (self.folder / "here").symlink_to(".")
        os.link(self.saved, self.folder / "hard.hark")
        for name in ("saved.hark", "soft.hark", "hard.hark", "here/saved.hark"):
            self.assert_keeps_all("input", self.saved, self.folder / name, "--records", "rho")
            self.assert_keeps_all("input", self.folder / name, self.saved, "--force")

    def test_another_file_is_replaced_only_by_force(self):
        other = hark.write(self.folder / "other.hark", {"u": np.ones((2, 1))})
        self.assert_keeps_all("--force", self.saved, other, ranks=2)
        self.assert_keeps_all("--force", self.saved, other, "--to", "raw", "--records", "rho")
        self.succeed(HALOARK, "convert", self.saved, other, "--force")
        np.testing.assert_equal(read_all(other), AS_READ)

    @needs_hdf5
    def test_a_pattern_stands_for_its_files(self):
        pattern, file = self.folder / "data_%03T.h5", self.folder / "data_007.h5"
        for iteration in (7, 8):
            self.succeed(HALOARK, "convert", self.saved, pattern, "--iteration", iteration)
        self.assert_keeps_all("--force", self.saved, pattern, "--iteration", 7)
        for paths in ((pattern, file), (file, pattern), (pattern, pattern)):
            self.assert_keeps_all("input", *paths, "--records", "7/meshes/rho", "--force")

    @needs_adios2
    def test_a_bp_folder_stands_for_all_that_it_holds(self):
        bp = self.convert(self.saved, "pmd.bp")
        self.assert_keeps_all("--force", self.saved, bp)
        self.assert_keeps_all("input", bp, bp / "data.0", "--to", "checkpoint", "--force")
        self.assert_keeps_all("input", self.saved.rename(bp / "saved.hark"), bp, "--force")


if __name__ == "__main__":
    unittest.main()
