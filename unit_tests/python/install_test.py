"""pip installs the Python package from the repository, with no compiler and no MPI."""

import sys
import unittest

from harness import FORMAT_2, HAS_BLOSC, ROOT
from python_case import PythonTest

USE = """
import sys, haloark
from importlib.metadata import files
assert haloark.__file__.startswith(sys.prefix)
assert {path.parts[0].partition("-")[0] for path in files("haloark")} == {"haloark"}
assert "haloark/py.typed" in map(str, files("haloark"))
with haloark.open(sys.argv[1]) as file:
    print(file["f"][80:86].sum(), "xarray" in sys.modules)
"""


class Install(PythonTest):
    def test_a_new_environment_reads_a_checkpoint(self):
        self.succeed(sys.executable, "-m", "venv", self.folder / "venv")
        programs = self.folder / "venv/bin"
        bare = {"PATH": programs, "PYTHONPATH": ""}
        self.succeed(programs / "pip", "install", ROOT, **bare)
        new = self.driven("SavesEveryKind", "parts,compress" if HAS_BLOSC else "parts")
        for path in (FORMAT_2, new):
            result = self.succeed(programs / "python", "-c", USE, path, **bare)
            self.assertEqual(result.stdout, "360.0 False\n")

        # The other tests have Debian's NumPy and xarray, and these are the newest.
        self.succeed(programs / "pip", "install", f"{ROOT}[xarray]", "h5py", **bare)
        for name in ("reading", "errors", "xarray"):
            script = ROOT / f"unit_tests/python/{name}_test.py"
            self.succeed(programs / "python", script, PYTHONPATH=ROOT / "unit_tests/support")


if __name__ == "__main__":
    unittest.main()
