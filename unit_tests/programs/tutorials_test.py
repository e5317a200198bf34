"""The tutorials that write files, run as their page says."""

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
