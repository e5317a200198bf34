"""Landau damping on this build's back end, beside the Serial build in HALOARK_SERIAL_BUILD."""

import os
import unittest
from pathlib import Path

from harness import BUILD, Test, rows_in

SERIAL = os.environ.get("HALOARK_SERIAL_BUILD")
PROBLEM = ["--grid", 16, "--particles", 65536, "--checkpoint-every", 20]


@unittest.skipUnless(SERIAL, "HALOARK_SERIAL_BUILD names no build to compare with")
class BesideSerial(Test):
    def landau(self, build, name, *flags):
        out = self.folder / name
        program = Path(build) / "bin/haloark-alpine"
        self.succeed(program, "landau", "--steps", 40, "--out", out, *flags, ranks=2)
        return out

    def assert_agrees(self, folder, reference):
        rows, expected = rows_in(folder), rows_in(reference)
        self.assertEqual([len(rows), len(expected)], [41, 41])
        for column in expected[0]:
            peak = max(abs(row[column]) for row in expected)
            for row, known in zip(rows, expected):
                self.assertLessEqual(abs(row[column] - known[column]), 1e-6 * peak, column)

    def test_it_agrees_and_each_restarts_from_either(self):
        self.assertFalse(BUILD.samefile(SERIAL))
        serial = self.landau(SERIAL, "serial", *PROBLEM)
        own = self.landau(BUILD, "own", *PROBLEM)
        self.assert_agrees(own, serial)
        for n, (reader, written) in enumerate([(BUILD, own), (BUILD, serial), (SERIAL, own)]):
            restart = ["--restart", written / "step-000020.hark"]
            self.assert_agrees(self.landau(reader, f"restart{n}", *restart), serial)


if __name__ == "__main__":
    unittest.main()
