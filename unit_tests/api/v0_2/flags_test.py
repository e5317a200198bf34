"""The flags that this release added, with the output that scripts rely on."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ["HALOARK_BUILD"]) / "bin"


class Flags(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)

    def call(self, line):
        program, *words = line.split()
        command = [os.environ["HALOARK_MPIEXEC"], "-n", "2", BIN / program, *words]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, line + result.stdout + result.stderr)
        return result.stdout

    def test_alpine(self):
        line = "haloark-alpine landau --grid 4 --particles 256 --checkpoint-every 1 --overwrite"
        for steps in (2, 1):
            self.call(f"{line} --steps {steps}")
        files = (self.folder / "landau-output").glob("*.hark")
        self.assertEqual([path.name for path in files], ["step-000001.hark"])

    def test_bench(self):
        line = "haloark-bench --filter pack_1e2 --contenders floor,haloark"
        rows = self.call(f"{line} --csv --quick").splitlines()[1:]
        self.assertEqual([row.split(",")[1] for row in rows], ["floor", "haloark"])
        self.assertIn("\npack_1e2,haloark\n", self.call(f"{line} --callgrind"))

    def test_convert(self):
        for name in ("in.bin", "out.bin"):
            (self.folder / name).write_text(f"{name:8}")
        self.call("haloark convert in.bin out.bin --cells 1 --force")
        self.assertEqual((self.folder / "out.bin").read_text(), "in.bin  ")

    def test_parts_compression_and_recovery(self):
        compress = "--compress" * (os.environ["HALOARK_HAS_BLOSC"] == "1")
        line = "haloark-alpine landau --grid 4 --particles 256 --steps 1 --checkpoint-every 1"
        self.call(f"{line} --out . {compress}")
        self.call(f"haloark convert step-000001.hark parts.hark --parts 2 {compress}")
        self.assertEqual(len(os.listdir(self.folder / "parts.hark")), 3)
        self.call("haloark recover parts.hark")
        self.call("haloark compare step-000001.hark parts.hark")

    @unittest.skipUnless(os.environ["HALOARK_HAS_HDF5"] == "1", "this build has no HDF5")
    def test_series_for_viewers(self):
        self.call(
            "haloark-alpine landau --grid 4 --particles 256 --steps 2 --checkpoint-every 1 --out o"
        )
        self.call("haloark convert o run.vtk --to vtkhdf --progress")
        for step in (1, 2):
            self.call(f"haloark convert o/step-00000{step}.hark run.h5 --append")
        self.assertIn("2/meshes/potential", self.call("haloark inspect run.h5"))
        if os.environ["HALOARK_HAS_ADIOS2"] == "1":
            self.call("haloark convert run.h5 run.bp --variable-based")

    def test_gray_scott(self):
        for steps in (2, 1):
            self.call(f"haloark-gray-scott -s {steps} -i 1 -o o_ --overwrite")
        self.assertEqual(os.listdir(self.folder), ["o_v-128x256-128x128-000000.bin"])

    def test_wakefield(self):
        line = "haloark-wakefield --out o --balance-threshold 1.5"
        self.call(f"{line} --nx 256 --ny 2 --amplitude 0.5 --steps 1 --checkpoint-every 1")
        self.call(f"{line} --restart latest --steps 2")
        header, *rows = (self.folder / "o/diagnostics.csv").read_text().splitlines()
        self.assertEqual(header, "step,time,particles,field_energy,gauss_error")
        self.assertEqual(len(rows), 3)


if __name__ == "__main__":
    unittest.main()
