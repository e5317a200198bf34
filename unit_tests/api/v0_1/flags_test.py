"""Every program, subcommand and flag, with the files and the output that scripts rely on."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ["HALOARK_BUILD"]) / "bin"
HAS_HDF5 = os.environ["HALOARK_HAS_HDF5"] == "1"
HAS_ADIOS2 = os.environ["HALOARK_HAS_ADIOS2"] == "1"
SMALL = "--grid 4 --particles 256 --dt 0.01 --alpha 0.1"
RAW = "--layout canonical --cells 8x4 --tile 4x4 --type float64"


class Flags(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)

    def call(self, line, code=0, **variables):
        program, *words = line.split()
        launcher = [] if program == "haloark" else [os.environ["HALOARK_MPIEXEC"], "-n", "2"]
        command = [*launcher, BIN / program, *words]
        result = subprocess.run(
            command, cwd=self.folder, env=os.environ | variables, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, code, line + result.stdout + result.stderr)
        return result.stdout

    def files(self, folder):
        return sorted(path.name for path in (self.folder / folder).iterdir())

    def test_alpine(self):
        for problem in ("landau", "two-stream", "bump-on-tail", "penning"):
            self.call(
                f"haloark-alpine {problem} {SMALL} --steps 3 --checkpoint-every 1 --keep 2"
                " --background --balance-threshold 1.1 --time-waiting --restart latest"
            )
            self.assertEqual(
                self.files(f"{problem}-output"),
                ["diagnostics.csv", "step-000002.hark", "step-000003.hark"],
            )
        self.call(
            "haloark-alpine landau --restart landau-output/step-000002.hark --steps 4 --out more"
            + " --openpmd-every 4" * HAS_HDF5
        )
        header, *rows = (self.folder / "more/diagnostics.csv").read_text().splitlines()
        columns = "step,time,particles,charge,field_energy,kinetic_energy,mode_amplitude"
        self.assertTrue(header.startswith(columns), header)
        self.assertEqual(len(rows), 5)
        self.assertEqual((self.folder / "more/openpmd/data_000004.h5").exists(), HAS_HDF5)

    def test_the_command(self):
        self.assertRegex(self.call("haloark --version"), r"^haloark \d+\.\d+\.\d+")
        self.call(f"haloark-alpine landau {SMALL} --steps 2 --checkpoint-every 1 --out .")
        first, second = "step-000001.hark", "step-000002.hark"
        self.call(f"haloark verify {first}")
        self.call("haloark verify nothing", 2)
        self.assertIn("potential", self.call(f"haloark inspect {first}"))
        listing = json.loads(self.call(f"haloark inspect --json --records step {second}"))
        known = {"name": "step", "type": "int64", "shape": [], "min": 2, "max": 2, "sum": 2}
        self.assertEqual(listing["records"][0] | known, listing["records"][0])
        self.assertEqual(listing["writers"], 2)

        self.call(f"haloark compare {first} {second}", 1)
        self.call(f"haloark compare {first} {second} --records step --tolerance 0.6")
        self.call(f"haloark compare {first} {second} --records step --absolute-tolerance 1")
        self.call(f"haloark compare --reference {first} --kernels {second} --kernel-names dt,grid")
        self.call(f"haloark convert {first} copy --to checkpoint")
        self.call(f"haloark convert {first} field --to raw --records potential")
        self.call(f"haloark compare {first} copy")
        self.call(f"haloark convert {first} copy.hark")
        self.call(f"haloark convert {first} field.bin --records potential")
        if HAS_ADIOS2:
            self.call("haloark convert field.bin k.bp --cells 64 --to specfem")
            self.call(f"haloark convert {first} pmd.bp")
        if not HAS_HDF5:
            return
        self.call(f"haloark convert {first} pmd.h5 --to openpmd --iteration 9")
        self.call(f"haloark convert {first} plain.h5")
        self.assertIn("9/meshes/potential", self.call("haloark inspect pmd.h5"))
        self.call(f"haloark convert {first} p.h5 --to openfpm --records electrons")
        types = "--position float64x3 --properties int64,float64x3"
        self.assertIn("property1/z", self.call(f"haloark inspect p.h5 {types}"))
        self.call(f"haloark convert {first} g.h5 --to openfpm --records potential")
        self.call("haloark inspect g.h5 --dimension 3 --properties float64")

    def test_gray_scott_in_both_spellings(self):
        common = "--collective --nosync --validate --prettify"
        self.call(
            "haloark-gray-scott --nr-tiles-x 2 --nr-tiles-y 1 --sz-tile-x 4 --sz-tile-y 4"
            " --steps 2 --interval 2 --init-output --output a_ --file-layout canonical"
            " --io-field both --param-f 0.03 --param-k 0.06 --param-dt 0.1 --param-du 0.2"
            f" --param-dv 0.1 --verbose {common}"
        )
        report = self.call(
            "haloark-gray-scott --nr_tiles_x 2 --nr_tiles_y 1 --sz_tile_x 4 --sz_tile_y 4"
            " -s 2 -i 2 --init_output -o b_ --file_layout log --io_field u --param_F 0.03"
            f" --param_k 0.06 --param_dt 0.1 --param_Du 0.2 --param_Dv 0.1 -v {common}"
        )
        self.assertEqual(json.loads(report)["nprocs"], 2)
        first, second = "a_u-8x4-4x4-000001.bin", "b_u-8x4-4x4-000001.bin"
        self.call(f"haloark compare {first} {second} --layout canonical,log")
        (self.folder / first).rename(self.folder / "u")
        self.assertIn("float64", self.call(f"haloark inspect u {RAW}"))

    def test_gray_scott_chooses_its_fields(self):
        for field in ("none", "v"):
            self.call(f"haloark-gray-scott -s 1 -i 1 -o {field}_ --io-field {field}")
        self.assertEqual(self.files("."), ["v_v-128x256-128x128-000000.bin"])

    def test_help_and_settings(self):
        for program in ("haloark", "haloark-alpine", "haloark-bench", "haloark-gray-scott"):
            self.assertIn("--help", self.call(f"{program} --help"))
        line = f"haloark-alpine landau {SMALL} --steps 1 --kokkos-disable-warnings"
        for transport in ("auto", "staged"):
            self.call(line, HALOARK_TRANSPORT=transport)

    def test_bench(self):
        self.call("haloark-bench --check --filter pack_1e2 --folder .")
        table = self.call("haloark-bench --csv --filter pack_1e2")
        self.assertTrue(table.startswith("case,contender,median_seconds\n"))
        self.assertIn("\npack_1e2,haloark,", table)


if __name__ == "__main__":
    unittest.main()
