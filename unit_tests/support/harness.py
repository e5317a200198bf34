"""What the Python tests share. ctest sets the variables."""

import csv
import json
import os
import subprocess
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["HALOARK_BUILD"])
CMAKE = os.environ["HALOARK_CMAKE"]
IS_SERIAL = os.environ["HALOARK_DEVICES"] == "SERIAL"
ON_GPU = any(gpu in os.environ["HALOARK_DEVICES"] for gpu in ("CUDA", "HIP", "SYCL"))
HALOARK = BUILD / "bin/haloark"
FORMAT_1 = ROOT / "unit_tests/checkpoint/format1.hark"
FORMAT_2 = ROOT / "unit_tests/checkpoint/format2.hark"
SAMPLES = Path(os.environ.get("HALOARK_SAMPLES", ROOT.parent / "shared/data"))
MPI_FOLDERS = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)

HAS_HDF5 = os.environ["HALOARK_HAS_HDF5"] == "1"
HAS_ADIOS2 = os.environ["HALOARK_HAS_ADIOS2"] == "1"
HAS_BLOSC = os.environ["HALOARK_HAS_BLOSC"] == "1"
needs_hdf5 = unittest.skipUnless(HAS_HDF5, "this build has no HDF5")
needs_adios2 = unittest.skipUnless(HAS_ADIOS2, "this build has no ADIOS2")
needs_samples = unittest.skipUnless(SAMPLES.is_dir(), f"there are no sample files in {SAMPLES}")
needs_openpmd_tools = unittest.skipUnless(
    all(find_spec(f"openpmd_{name}") for name in ("api", "validator", "viewer")),
    "this Python lacks openpmd-api, openpmd-validator or openpmd-viewer",
)
needs_vtk = unittest.skipUnless(find_spec("vtkmodules"), "this Python lacks VTK")


def expected(sample):
    """What other programs have found in a sample file."""
    return json.loads((SAMPLES / "expected.json").read_text())[sample]


def start(*command, ranks=None, **variables):
    launcher = [os.environ["HALOARK_MPIEXEC"], "-n", ranks] if ranks else []
    # Keeps Open MPI's own report of a non-zero exit out of standard error.
    environment = os.environ | {"OMPI_MCA_orte_execute_quiet": "1"}
    # Two launches of Open MPI race if they share a folder, and one's clearing up can outlast it.
    session = tempfile.mkdtemp(dir=MPI_FOLDERS.name)
    environment |= {"OMPI_MCA_orte_tmpdir_base": session, "PRTE_MCA_prte_tmpdir_base": session}
    environment |= {name: str(value) for name, value in variables.items()}
    words = [str(word) for word in [*launcher, *command]]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(words, text=True, errors="replace", env=environment, **pipes)


def finish(process):
    stdout, stderr = process.communicate()
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run(*command, **options):
    return finish(start(*command, **options))


def drive(name, path, **options):
    """Runs one of the tests that are there to be run so."""
    program = BUILD / "unit_tests/mpi_simulated"
    return run(program, f"--gtest_filter=Driven.{name}", HALOARK_TEST_PATH=path, **options)


def rows_in(folder):
    with (folder / "diagnostics.csv").open(newline="") as file:
        return [{name: float(text) for name, text in row.items()} for row in csv.DictReader(file)]


class Test(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)

    def succeed(self, *command, **options):
        result = run(*command, **options)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result

    def inspect(self, *arguments, **options):
        """What `haloark inspect` says of each record, by name."""
        result = self.succeed(HALOARK, "inspect", "--json", *arguments, **options)
        return {record["name"]: record for record in json.loads(result.stdout)["records"]}

    def convert(self, source, name, *flags, **options):
        self.succeed(HALOARK, "convert", source, self.folder / name, "--force", *flags, **options)
        return self.folder / name

    def assert_statistics(self, found, known):
        """Compares a record of `inspect` with one of `expected`."""
        self.assertEqual(
            [found[key] for key in ("type", "shape", "min", "max")],
            [known[key] for key in ("dtype", "shape", "min", "max")],
            found["name"],
        )
        scale = known.get("abs_sum", known["sum"])
        self.assertLessEqual(abs(found["sum"] - known["sum"]), 1e-13 * scale, found["name"])

    def assert_exits(self, code, *command, **options):
        result = run(*command, **options)
        self.assertEqual(result.returncode, code, result.stdout + result.stderr)
        return result

    def assert_refused(self, result, *phrases):
        self.assertNotEqual(result.returncode, 0)
        lines = [line for line in result.stderr.splitlines() if "Sanitizer failed to" not in line]
        self.assertEqual(len(lines), 1, result.stderr)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)
