"""The problems with their default flags, against theory."""

import math
import sys
import unittest

import numpy as np
from harness import BUILD, ROOT, Test, rows_in
from records import read_all

ALPINE = BUILD / "bin/haloark-alpine"


def slope(points):
    mean_x = sum(x for x, _ in points) / len(points)
    return sum((x - mean_x) * y for x, y in points) / sum((x - mean_x) ** 2 for x, _ in points)


class Landau(Test):
    def test_damps_as_theory_says_and_loses_nothing(self):
        self.succeed(ALPINE, "landau", "--out", self.folder, ranks=2)
        rows = rows_in(self.folder)
        self.assertEqual([row["step"] for row in rows], list(range(261)))

        amplitude = [row["mode_amplitude"] for row in rows]
        peaks = [n for n in range(1, 250) if amplitude[n] == max(amplitude[n - 1 : n + 2])]
        rate = slope([(0.05 * n, math.log(amplitude[n])) for n in peaks])
        frequency = math.pi * (len(peaks) - 1) / (0.05 * (peaks[-1] - peaks[0]))
        self.assertAlmostEqual(rate / -0.15336, 1, delta=0.05)
        self.assertAlmostEqual(frequency / 1.41566, 1, delta=0.02)
        self.assertAlmostEqual(amplitude[0] / (0.01 / 0.5), 1, delta=0.02)

        volume = (4 * math.pi) ** 3
        for row in rows:
            self.assertEqual(row["particles"], 2**20)
            self.assertAlmostEqual(row["charge"] / -volume, 1, delta=1e-12)
            energy = row["kinetic_energy"] + row["field_energy"]
            self.assertAlmostEqual(energy / (1.5 * volume), 1, delta=1e-3)


class Instabilities(Test):
    def assert_grows(self, problem, wavenumber, steps, window, rate):
        self.succeed(ALPINE, problem, "--out", self.folder, ranks=2)
        rows = rows_in(self.folder)
        self.assertEqual(len(rows), steps + 1)
        self.assertAlmostEqual(rows[0]["mode_amplitude"] / (0.001 / wavenumber), 1, delta=0.02)
        self.assertAlmostEqual(rows[-1]["charge"] / -((2 * math.pi / wavenumber) ** 3), 1)
        fitted = [row for row in rows if window[0] <= row["time"] <= window[1]]
        found = slope([(row["time"], math.log(row["mode_amplitude"])) for row in fitted])
        self.assertAlmostEqual(found / rate, 1, delta=0.05)

        files = [self.folder / "diagnostics.csv", self.folder / "run.png"]
        script = [sys.executable, ROOT / "scripts/plot_diagnostics.py", *files]
        self.assertIn(f"{found:.4f}", self.succeed(*script, "--problem", problem).stdout)
        self.assertTrue(files[1].read_bytes().startswith(b"\x89PNG"))

    def test_two_streams(self):
        self.assert_grows("two-stream", 0.5, 400, (10, 20), 0.31824)

    def test_bump_on_tail(self):
        self.assert_grows("bump-on-tail", 0.21, 700, (20, 35), 0.15283)


class Penning(Test):
    def positions(self):
        files = sorted(self.folder.glob("*.hark"))
        return np.array([read_all(file)["electrons/position"].reshape(-1, 3) for file in files])

    def test_a_lone_particle_shows_the_three_frequencies(self):
        flags = ["--particles", 1, "--grid", 4, "--steps", 8192, "--checkpoint-every", 64]
        self.succeed(ALPINE, "penning", *flags, "--out", self.folder, ranks=2)
        x, y, z = (self.positions()[:, 0] - 10).T

        def frequencies(signal):
            """Of a sum of two oscillations, each sample follows from the two before it."""
            factors = np.linalg.lstsq(np.c_[signal[1:-1], signal[:-2]], signal[2:], rcond=None)[0]
            return sorted(np.angle(np.roots([1, *-factors])) / (64 * 10 / 2048))

        np.testing.assert_allclose(frequencies(x + 1j * y), [0.15479, 4.84521], rtol=0.01)
        np.testing.assert_allclose(frequencies(z), [-1.22474, 1.22474], rtol=0.01)

    def test_the_bunch_has_its_size_and_charge(self):
        flags = ["--particles", 100000, "--steps", 0, "--restart", "latest"]
        self.succeed(ALPINE, "penning", *flags, "--out", self.folder, ranks=2)
        bunch = self.positions()[0]
        offsets = np.linspace(-10, 10, 2001)
        for axis, spread in enumerate((3, 1, 4)):
            variance = np.average(offsets**2, weights=np.exp(-((offsets / spread) ** 2) / 2))
            self.assertAlmostEqual(bunch[:, axis].mean(), 10, delta=0.01)
            self.assertAlmostEqual(bunch[:, axis].var() / variance, 1, delta=0.01)
        self.assertAlmostEqual(rows_in(self.folder)[0]["charge"], -1562.5)


if __name__ == "__main__":
    unittest.main()
