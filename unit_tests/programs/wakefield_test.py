"""haloark-wakefield on other numbers of ranks, after a restart, and in its files."""

import sys
import unittest

import h5py
import numpy as np
import pmd
from harness import BUILD, ON_GPU, ROOT, Test, needs_hdf5, needs_openpmd_tools, rows_in, run
from records import read_all

PROGRAM = BUILD / "bin/haloark-wakefield"
PLOT = [sys.executable, ROOT / "scripts/plot_wake.py"]
SMALL = ["--nx", 256, "--ny", 6]


class Wakefield(Test):
    def simulate(self, name, *flags, ranks=2):
        result = self.succeed(PROGRAM, "--out", self.folder / name, *flags, ranks=ranks)
        return rows_in(self.folder / name), result.stdout

    def assert_agrees(self, rows, expected):
        self.assertEqual(len(rows), len(expected))
        for row, known in zip(rows, expected):
            self.assertEqual(row["particles"], known["particles"])
            self.assertLessEqual(abs(row["field_energy"] / known["field_energy"] - 1), 1e-9)
            self.assertLess(row["gauss_error"], 1e-10)

    def test_any_number_of_ranks_agrees_and_so_does_a_balanced_run(self):
        flags = [*SMALL, "--steps", 100]
        alone, _ = self.simulate("1", *flags, ranks=1)
        for ranks in [2] if ON_GPU else range(2, 7):
            self.assert_agrees(self.simulate(str(ranks), *flags, ranks=ranks)[0], alone)
        rows, output = self.simulate("balanced", *flags, "--balance-threshold", 1, ranks=3)
        self.assertRegex(output, "rebalances: [1-9]")
        self.assert_agrees(rows, alone)

    def test_a_restart_after_the_window_has_moved_is_exact(self):
        flags = ["--steps", 66, "--checkpoint-every", 33]
        whole, _ = self.simulate("whole", *SMALL, *flags)
        restart = ["--restart", self.folder / "whole/step-000033.hark"]
        self.assertEqual(self.simulate("again", *flags, *restart)[0], whole)
        first, second = (read_all(self.folder / n / "step-000066.hark") for n in ("whole", "again"))
        self.assertIn("electrons/momentum", first)
        for name, array in first.items():
            np.testing.assert_array_equal(second[name], array, name)
        self.assert_agrees(self.simulate("elsewhere", *flags, *restart, ranks=3)[0], whole)
        other = run(PROGRAM, "--out", self.folder / "other", "--ny", 8, *restart, ranks=2)
        self.assert_refused(other, "--ny")

    @needs_hdf5
    @needs_openpmd_tools
    def test_its_openpmd_files_are_valid_and_can_be_drawn(self):
        rows, _ = self.simulate("run", *SMALL, "--steps", 20, "--openpmd-every", 20)
        file = self.folder / "run/openpmd/data_000020.h5"
        self.assertEqual(pmd.validator_errors(file), "")
        x = pmd.read(self.folder / "run/openpmd/data_%T.h5")["20/particles/electrons/position/x"]
        self.assertEqual(len(x), rows[-1]["particles"])
        self.assertTrue(np.all((x >= 1.6) & (x < 27.2)), "the window has moved 16 cells")
        series = pmd.view(file)
        ux, w, charge = series.get_particle(["ux", "w", "charge"], "electrons", iteration=20)
        with h5py.File(file) as stored:
            np.testing.assert_allclose(ux, stored["data/20/particles/electrons/momentum/x"], 1e-6)
        _, about = series.get_field("rho", iteration=20)
        np.testing.assert_allclose(4 * w / (about.dx * about.dy), 1e24)
        np.testing.assert_allclose(charge, -1.602176634e-19)
        self.succeed(*PLOT, file, self.folder / "wake.png")
        self.assertEqual((self.folder / "wake.png").read_bytes()[1:4], b"PNG")
        self.assert_refused(run(*PLOT, self.folder / "run/diagnostics.csv", "x.png"), "cannot draw")

    def test_refuses_grids_and_pulses_that_it_cannot_resolve(self):
        for flag, value in [("--nx", 100), ("--ny", 400), ("--amplitude", "nan")]:
            self.assert_refused(run(PROGRAM, "--out", self.folder, flag, value, ranks=2), flag)

    def test_all_its_exchange_takes_at_most_25_lines(self):
        text = (ROOT / "alpine/wakefield/exchange.hpp").read_text()
        lines = [
            line.strip() for line in text[text.index("struct") : text.index("\n};")].split("\n")
        ]
        self.assertLessEqual(
            sum(bool(line) and not line.startswith("//") for line in lines[1:]), 25
        )


if __name__ == "__main__":
    unittest.main()
