"""haloark-wakefield against the theory of a plasma wave."""

import unittest

import numpy as np
from harness import BUILD, Test, rows_in
from records import read_all

PROGRAM = BUILD / "bin/haloark-wakefield"
WINDOW = 25.6  # in c / omega_p


class Wake(Test):
    def test_a_weak_pulse_leaves_the_plasma_wavelength(self):
        flags = ["--ny", 16, "--amplitude", 0.1, "--steps", 640, "--checkpoint-every", 640]
        self.succeed(PROGRAM, *flags, "--out", self.folder, ranks=2)
        field = read_all(self.folder / "step-000640.hark")["E"]
        wake = field[8:300, 8, 0]  # on the axis, behind the pulse
        before = np.flatnonzero(wake[:-1] * wake[1:] < 0)
        zeros = (before + wake[before] / (wake[before] - wake[before + 1])) * WINDOW / len(field)
        self.assertGreaterEqual(len(zeros), 4)
        self.assertAlmostEqual(2 * np.diff(zeros).mean() / (2 * np.pi), 1, delta=0.03)

    def test_the_defaults_travel_two_windows_and_keep_gauss_law(self):
        self.succeed(PROGRAM, "--out", self.folder, ranks=2)
        rows = rows_in(self.folder)
        self.assertAlmostEqual(rows[-1]["time"], 2 * WINDOW)
        self.assertTrue(all(0 <= row["gauss_error"] < 1e-10 for row in rows))


if __name__ == "__main__":
    unittest.main()
