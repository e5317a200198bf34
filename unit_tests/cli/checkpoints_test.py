"""The haloark command, on checkpoints that NumPy has written."""

import math
import os
import unittest

import hark
import numpy as np
from harness import FORMAT_1, HALOARK, Test


class Command(Test):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(1)
        self.arrays = {
            "E": self.random.normal(size=(5, 6, 7, 3)).astype("float32"),
            "ions/id": 2**60 + np.arange(500_000).reshape(-1, 1),
            "ions/moments": self.random.normal(size=(500_000, 4)),
        }
        self.a = hark.write(self.folder / "a.hark", self.arrays)

    def compare_with(self, changes, *flags, code, ranks=None):
        b = hark.write(self.folder / "b.hark", self.arrays | changes, first_fastest=True)
        result = self.assert_exits(code, HALOARK, "compare", self.a, b, *flags, ranks=ranks)
        return {line.split()[0]: line for line in result.stdout.splitlines()}

    def shuffled(self):
        order = self.random.permutation(500_000)
        return {name: self.arrays[name][order] for name in ("ions/id", "ions/moments")}

    def test_inspect_gives_numpys_statistics_on_any_number_of_ranks(self):
        columns = {f"E/{name}": self.arrays["E"][..., i] for i, name in enumerate("xyz")}
        columns |= {f"ions/moments/{i}": self.arrays["ions/moments"][:, i] for i in range(4)}
        columns["ions/id"] = self.arrays["ions/id"][:, 0]
        for ranks in (None, 3):
            records = self.inspect(self.a, ranks=ranks)
            self.assertEqual(records.keys(), columns.keys())
            for name, values in columns.items():
                record = records[name]
                self.assertEqual((record["type"], record["shape"]), (values.dtype, [*values.shape]))
                self.assertEqual(
                    [record["min"], record["max"]], [values.min().item(), values.max().item()]
                )
                self.assertAlmostEqual(record["sum"] / math.fsum(values.flat), 1, delta=1e-14)

    def test_inspect_keeps_odd_names_and_numbers_in_their_place(self):
        name = 'a "b"\n\\\x1b[2J é'
        odd = {name: np.array([[1.0], [np.nan], [-np.inf]]), "none/x": np.zeros((0, 1))}
        path = hark.write(self.folder / "odd.hark", odd)
        records = self.inspect(path)
        self.assertEqual([records[name][key] for key in ("min", "max", "sum")], [None, 1, None])
        self.assertEqual([records["none/x"][key] for key in ("min", "max", "sum")], [None, None, 0])
        lines = self.succeed(HALOARK, "inspect", path).stdout.splitlines()
        self.assertEqual(len(lines), 3)
        self.assertRegex(lines[1], r"\\x1b.* -inf +1.0 +-?nan$")
        self.succeed(HALOARK, "compare", path, path)
        self.assertEqual(self.inspect(FORMAT_1)["title"]["text"], 'Landau "damping"')

    def test_verify_tells_damaged_from_unreadable(self):
        self.succeed(HALOARK, "verify", self.a, ranks=2)
        good = FORMAT_1.read_bytes()
        bad = self.folder / "bad.hark"
        flipped = [
            good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :]
            for at in (0, 8, 40, 64, 900, len(good) - 1)
        ]
        for content in [*flipped, good[:-1], good[:20], good + b"\0"]:
            bad.write_bytes(content)
            self.assert_refused(self.assert_exits(1, HALOARK, "verify", bad), "bad.hark")
        bad.write_bytes(flipped[4])
        self.assert_refused(self.assert_exits(1, HALOARK, "inspect", bad, ranks=2), "checksum")
        self.assert_refused(self.assert_exits(1, HALOARK, "compare", FORMAT_1, bad), "checksum")

        bad.write_text("step,time\n" * 20)
        os.mkfifo(self.folder / "pipe")
        for path in (bad, self.folder / "absent", self.folder, self.folder / "pipe"):
            self.assert_refused(self.assert_exits(2, HALOARK, "verify", path), path.name)

    def test_a_raw_file_that_does_not_fit_the_flags_may_be_sound(self):
        floats = np.arange(32, dtype="f4").tobytes()
        plain, named = self.folder / "plain.bin", self.folder / "v-8x4-8x4-000000.bin"
        for path, flags in ((plain, ["--cells", "8x4"]), (named, [])):
            path.write_bytes(floats)
            result = self.assert_exits(2, HALOARK, "inspect", path, *flags, ranks=2)
            self.assert_refused(result, "128 bytes", "--type")
            self.succeed(HALOARK, "inspect", path, *flags, "--type", "float32")
        self.assert_exits(2, HALOARK, "compare", plain, plain, "--cells", "2x2")
        named.write_bytes(floats[:-4])
        self.assert_refused(self.assert_exits(1, HALOARK, "inspect", named), "cut short")

    def test_a_bad_call_exits_with_2(self):
        for call in ([], ["verify"], ["look", self.a], ["compare", self.a]):
            self.assert_refused(self.assert_exits(2, HALOARK, *call))
        for tolerance in ("-1", "nan", "tight", ""):
            result = self.assert_exits(
                2, HALOARK, "compare", self.a, self.a, "--tolerance", tolerance
            )
            self.assert_refused(result, "--tolerance")

    def test_compare_ignores_layout_and_the_order_of_particles(self):
        for ranks in (None, 3):
            lines = self.compare_with(self.shuffled(), code=0, ranks=ranks)
            self.assertIn("equal", lines["ions/moments/3"])

    def test_compare_finds_one_changed_element(self):
        changes = self.shuffled()
        changes["ions/moments"][12345, 2] += 2**-20
        lines = self.compare_with(changes, code=1, ranks=2)
        self.assertRegex(lines["ions/moments/2"], "9.53674e-07 .* DIFFERENT")
        self.assertIn("equal", lines["ions/moments/1"])
        self.compare_with(changes, "--tolerance", 1e-5, code=0)
        self.compare_with(changes, "--tolerance", 1e-8, code=1)
        self.compare_with(changes, "--absolute-tolerance", 1e-6, code=0)
        changes["ions/moments"][12345, 2] = np.nan
        self.compare_with(changes, "--tolerance", 100, code=1)

    def test_compare_says_what_cannot_be_paired(self):
        ids = self.arrays["ions/id"].copy()
        ids[-1] += 1
        changes = {"ions/id": ids, "E": self.arrays["E"][1:], "B": np.zeros((1, 1))}
        lines = self.compare_with(changes, "--tolerance", 1, code=1)
        self.assertIn("1 of A's ids are not in B", lines["ions/id"])
        self.assertIn("5 x 6 x 7 float32 in A, 4 x 6 x 7", lines["E/x"])
        self.assertIn("only in B", lines["B"])

    def test_links_no_kokkos_and_no_gpu_library(self):
        self.assertNotRegex(self.succeed("ldd", HALOARK).stdout.lower(), "kokkos|libcuda")


if __name__ == "__main__":
    unittest.main()
