"""haloark-alpine's openPMD files satisfy the standard's validator, and openPMD-api reads them."""

import unittest

import h5py
import numpy as np
import pmd
from harness import BUILD, HAS_ADIOS2, Test, needs_hdf5, needs_openpmd_tools
from records import read_all

ELECTRONS = "4/particles/electrons"


@needs_hdf5
@needs_openpmd_tools
class OpenPmd(Test):
    def assert_holds(self, arrays, saved):
        np.testing.assert_array_equal(arrays["4/meshes/phi"], saved["potential"])
        np.testing.assert_array_equal(arrays[f"{ELECTRONS}/id"], saved["electrons/id"])
        counts = arrays[f"{ELECTRONS}/patches/numParticles"].astype(int)
        self.assertEqual((len(counts), counts.sum()), (3, 3000))
        for number, axis in enumerate("xyz"):
            for name in ("position", "velocity"):
                found = arrays[f"{ELECTRONS}/{name}/{axis}"]
                np.testing.assert_array_equal(found, saved[f"electrons/{name}"][:, number])
            corner = np.repeat(arrays[f"{ELECTRONS}/patches/offset/{axis}"], counts)
            extent = np.repeat(arrays[f"{ELECTRONS}/patches/extent/{axis}"], counts)
            position = arrays[f"{ELECTRONS}/position/{axis}"]
            self.assertTrue(np.all((corner <= position) & (position < corner + extent)))

    def test_a_converted_checkpoint_has_its_spacing_time_and_units(self):
        flags = [
            "--grid",
            8,
            "--particles",
            512,
            "--steps",
            4,
            "--checkpoint-every",
            4,
            "--dt",
            0.25,
        ]
        self.succeed(BUILD / "bin/haloark-alpine", "landau", *flags, "--out", self.folder, ranks=2)
        converted = self.convert(self.folder / "step-000004.hark", "pmd.h5", ranks=3)
        self.assertEqual(pmd.validator_errors(converted), "")
        with h5py.File(converted) as file:
            potential = file["data/4/meshes/potential"].attrs
            np.testing.assert_allclose(potential["gridSpacing"], [4 * np.pi / 8] * 3, rtol=1e-15)
            self.assertEqual(potential["unitDimension"].tolist(), [2, 1, -3, -1, 0, 0, 0])
            self.assertEqual(file["data/4"].attrs["time"], 1)
            self.assertEqual(file[f"data/{ELECTRONS}/velocity"].attrs["timeOffset"], 0.125)

    def test_others_read_the_same_values(self):
        flags = [
            "--grid",
            "8",
            "--particles",
            "3000",
            "--steps",
            "5",
            "--openpmd-every",
            "4",
            "--checkpoint-every",
            "4",
        ]
        self.succeed(BUILD / "bin/haloark-alpine", "landau", *flags, "--out", self.folder, ranks=3)
        files = sorted((self.folder / "openpmd").iterdir())
        self.assertEqual([path.name for path in files], ["data_000000.h5", "data_000004.h5"])
        self.assertEqual(pmd.validator_errors(files[1]), "")
        ux, w = pmd.view(files[1]).get_particle(["ux", "w"], "electrons", iteration=4)
        with h5py.File(files[1]) as file:
            np.testing.assert_allclose(ux * 299792458, file[f"data/{ELECTRONS}/velocity/x"])
        self.assertAlmostEqual(w.sum(), (4 * np.pi) ** 3)

        saved = read_all(self.folder / "step-000004.hark")
        self.assert_holds(pmd.read(self.folder / "openpmd/data_%T.h5"), saved)
        for name in ["copy.bp", "copy.bp4"] * HAS_ADIOS2:
            self.assert_holds(pmd.read(self.convert(files[1], name, ranks=2)), saved)


if __name__ == "__main__":
    unittest.main()
