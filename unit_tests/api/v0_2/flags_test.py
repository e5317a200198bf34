"""The flags that this release added, with the output that scripts rely on."""

import os
import subprocess
import unittest
from pathlib import Path

BIN = Path(os.environ["HALOARK_BUILD"]) / "bin"


class Flags(unittest.TestCase):
    def call(self, line):
        program, *words = line.split()
        command = [os.environ["HALOARK_MPIEXEC"], "-n", "2", BIN / program, *words]
        result = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, line + result.stdout + result.stderr)
        return result.stdout

    def test_bench(self):
        line = "haloark-bench --filter pack_1e2 --contenders floor,haloark"
        rows = self.call(f"{line} --csv --quick").splitlines()[1:]
        self.assertEqual([row.split(",")[1] for row in rows], ["floor", "haloark"])
        self.assertIn("\npack_1e2,haloark\n", self.call(f"{line} --callgrind"))


if __name__ == "__main__":
    unittest.main()
