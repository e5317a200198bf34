"""An installed prefix is moved. Its programs run, and a user's project builds against it."""

import unittest

from consumer import ConsumerTest
from harness import BUILD, CMAKE, HAS_HDF5, ON_GPU


class Install(ConsumerTest):
    def test_a_user_builds_against_a_moved_prefix(self):
        self.succeed(CMAKE, "--install", BUILD, "--prefix", self.folder / "first")
        # Kokkos' nvcc_wrapper splits its arguments at spaces.
        moved = "moved" if ON_GPU else "moved prefix"
        prefix = (self.folder / "first").rename(self.folder / moved)
        programs = sorted(path.name for path in (prefix / "bin").iterdir())
        self.assertIn("haloark", programs)
        self.assertEqual(programs, sorted(path.name for path in (BUILD / "bin").iterdir()))

        component = "hdf5" if HAS_HDF5 else ""
        build = self.consume(f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCOMPONENT={component}")
        if ON_GPU:
            return
        for program in programs:
            self.assertIn("Usage", self.succeed(prefix / "bin" / program, "--help", ranks=1).stdout)
        if HAS_HDF5:
            self.succeed(build / "writer", self.folder / "rho.h5", ranks=2)
            self.assertEqual(self.inspect(self.folder / "rho.h5")["0/meshes/rho"]["sum"], 12)


if __name__ == "__main__":
    unittest.main()
