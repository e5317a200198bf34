"""The tutorials that write files or promise the same output, run as their page says."""

import os
import unittest

from harness import BUILD, Test, needs_hdf5

TUTORIALS = BUILD / "tutorials"


class Tutorials(Test):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)

    def test_a_restart_goes_on_with_other_ranks(self):
        self.assertIn("step 0", self.succeed(TUTORIALS / "04_restart", 30, ranks=2).stdout)
        self.assertIn("step 30", self.succeed(TUTORIALS / "04_restart", 100, ranks=3).stdout)
        self.assertEqual(
            sorted(os.listdir("ring-output")), ["step-000090.hark", "step-000100.hark"]
        )

    def test_the_cubed_sphere_has_the_same_bits_on_any_ranks(self):
        program = TUTORIALS / "07_cubed_sphere"
        outputs = {self.succeed(program, ranks=ranks).stdout for ranks in range(1, 7)}
        self.assertEqual(len(outputs), 1)
        self.assertRegex(outputs.pop(), r"checksum [0-9a-f]{16}")

    @needs_hdf5
    def test_openpmd(self):
        self.assertIn("45000 V", self.succeed(TUTORIALS / "05_openpmd", ranks=3).stdout)

    @needs_hdf5
    def test_openpmd_replaces_no_file(self):
        earlier = self.folder / "plate_000007.h5"
        earlier.write_bytes(b"mine")
        self.assertIn("8/meshes/phi", self.succeed(TUTORIALS / "05_openpmd", ranks=2).stdout)
        self.assertEqual(earlier.read_bytes(), b"mine")


if __name__ == "__main__":
    unittest.main()
