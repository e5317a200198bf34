"""Landau damping with the default flags, against linear theory."""

import math
import unittest

from harness import BUILD, Test, rows_in


def slope(points):
    mean_x = sum(x for x, _ in points) / len(points)
    return sum((x - mean_x) * y for x, y in points) / sum((x - mean_x) ** 2 for x, _ in points)


class Landau(Test):
    def test_damps_as_theory_says_and_loses_nothing(self):
        self.succeed(BUILD / "bin/haloark-alpine", "landau", "--out", self.folder, ranks=2)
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


if __name__ == "__main__":
    unittest.main()
