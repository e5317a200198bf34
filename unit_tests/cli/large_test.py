"""Each command streams 2.5 GiB through at most 128 MiB."""

import unittest

import hark
import numpy as np
from harness import HALOARK, Test


class Large(Test):
    def peak_mebibytes(self, *arguments):
        result = self.succeed("/usr/bin/time", "--format=%M", HALOARK, *arguments)
        return int(result.stderr.split()[-1]) / 1024

    def assert_streams(self, a, b):
        for arguments in (["verify", a], ["inspect", a], ["compare", a, b]):
            self.assertLess(self.peak_mebibytes(*arguments), 128, arguments)

    def test_a_field_in_opposite_layouts(self):
        field = {"rho": np.arange(640 * 1024 * 512.0).reshape(640, 1024, 512, 1)}
        a = hark.write(self.folder / "a.hark", field)
        self.assert_streams(a, hark.write(self.folder / "b.hark", field, first_fastest=True))

    def test_particles_in_opposite_orders(self):
        count = 5 * 2**23
        arrays = {
            "e/id": np.arange(count).reshape(-1, 1),
            "e/w": np.arange(count * 7.0).reshape(-1, 7),
        }
        a = hark.write(self.folder / "a.hark", arrays)
        reverse = {name: array[::-1] for name, array in arrays.items()}
        self.assert_streams(a, hark.write(self.folder / "b.hark", reverse))


if __name__ == "__main__":
    unittest.main()
