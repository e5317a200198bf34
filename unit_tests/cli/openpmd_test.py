"""The openPMD files of real programs give the values that other readers find in them."""

import shutil
import tarfile
import unittest

import numpy as np
import pmd
from harness import (
    HALOARK,
    HAS_ADIOS2,
    SAMPLES,
    Test,
    drive,
    expected,
    needs_adios2,
    needs_hdf5,
    needs_openpmd_tools,
    needs_samples,
    run,
)
from records import read_all

PICONGPU = "openpmd/picongpu_lwfa_bp4.tar.gz"
HDF5_SAMPLES = [
    "openpmd/femm_thetaMode.h5",
    "openpmd/made_minimal.h5",
    "openpmd/made_picongpu_particles.h5",
    "openpmd/validator_structure.h5",
    "openpmd/warp_2d_data00000255.h5",
]


def components_of(sample):
    known = {}
    for step, iteration in expected(sample)["iterations"].items():
        for name, component in iteration["meshes"].items():
            known[f"{step}/meshes/{name}"] = component
        for name, species in iteration["species"].items():
            for path, component in species["components"].items():
                known[f"{step}/particles/{name}/{path}"] = component | {"shape": [species["count"]]}
    return known


@needs_hdf5
@needs_samples
class Samples(Test):
    def path_of(self, sample):
        if sample != PICONGPU:
            return SAMPLES / sample
        with tarfile.open(SAMPLES / sample) as archive:
            archive.extractall(self.folder)
        return self.folder / expected(sample)["path_inside"]

    def assert_read_rightly(self, sample, ranks):
        found = self.inspect(self.path_of(sample), ranks=ranks)
        known = components_of(sample)
        self.assertEqual(set(found), set(known))
        for name, component in known.items():
            if "constant" in component:
                value = component["constant"]
                self.assertEqual(
                    [found[name][key] for key in ("shape", "min", "max")],
                    [component["shape"], value, value],
                )
            else:
                self.assert_statistics(found[name], component)

    def assert_restarts(self, sample):
        iteration = expected(sample)["iterations"]["550"]
        species = iteration["species"]["e"]
        path = self.path_of(sample)
        for ranks in (1, 3, 4):
            saved = self.folder / "restart.hark"
            result = drive("RestartsFromPicongpu", saved, ranks=ranks, HALOARK_TEST_SAMPLE=path)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
            arrays = read_all(saved)
            charge = species["components"]["charge"]
            self.assertEqual(len(arrays["e/charge"]), species["count"])
            np.testing.assert_allclose(arrays["e/charge"], charge["constant"] * charge["unitSI"])
            for number, axis in enumerate("xyz"):
                position = species["absolute_position_SI"][axis]
                momentum = species["components"][f"momentum/{axis}"]
                x = arrays["e/position"][:, number]
                p = arrays["e/momentum"][:, number] / momentum["unitSI"]
                np.testing.assert_allclose(
                    [x.sum(), x.min(), x.max(), abs(p).sum()],
                    [position["sum"], position["min"], position["max"], momentum["abs_sum"]],
                    rtol=1e-12,
                )
                if iteration["meshes"]:
                    as_stored = arrays["B"][..., number].transpose().ravel()
                    np.testing.assert_allclose(
                        as_stored @ np.arange(as_stored.size, dtype=float),
                        iteration["meshes"][f"B/{axis}"]["index_weighted_sum"],
                        rtol=1e-10,
                    )

    def test_hdf5_files(self):
        for number, sample in enumerate(HDF5_SAMPLES):
            with self.subTest(sample):
                self.assert_read_rightly(sample, ranks=3 if number % 2 == 0 else None)

    @needs_adios2
    def test_a_bp4_file(self):
        self.assert_read_rightly(PICONGPU, ranks=3)

    def test_restart_from_picongpu_in_hdf5(self):
        self.assert_restarts("openpmd/made_picongpu_particles.h5")

    @needs_adios2
    def test_restart_from_picongpu_in_bp4(self):
        self.assert_restarts(PICONGPU)

    @unittest.skipIf(HAS_ADIOS2, "this build has ADIOS2")
    def test_without_adios2_it_says_what_to_install(self):
        self.assert_refused(run(HALOARK, "inspect", self.path_of(PICONGPU)), "install", "ADIOS2")

    def test_a_round_trip_keeps_every_value(self):
        for sample in HDF5_SAMPLES + [PICONGPU] * HAS_ADIOS2:
            with self.subTest(sample):
                path = self.path_of(sample)
                again = self.convert(self.convert(path, "saved.hark", ranks=2), "again.h5")
                self.succeed(HALOARK, "compare", path, again)

    @needs_openpmd_tools
    def test_others_read_a_converted_file_like_the_first(self):
        for sample in HDF5_SAMPLES[3:]:
            original = pmd.read(SAMPLES / sample)
            again = self.convert(SAMPLES / sample, "again.h5", ranks=3)
            self.assertEqual(pmd.validator_errors(again), "")
            converted = pmd.read(again)
            for name in components_of(sample):
                np.testing.assert_array_equal(converted[name], original[name], name)

    def test_a_cut_hdf5_file_gives_one_error(self):
        whole = (SAMPLES / HDF5_SAMPLES[-1]).read_bytes()
        for length in (9, 2000, len(whole) - 1):
            (self.folder / "cut.h5").write_bytes(whole[:length])
            result = run(HALOARK, "inspect", self.folder / "cut.h5", ranks=2)
            self.assert_refused(result, "cut.h5", "damaged")

    @needs_adios2
    def test_a_bp_folder_with_a_cut_or_missing_part_gives_one_error(self):
        bp5 = self.convert(SAMPLES / HDF5_SAMPLES[-1], "whole.bp")
        for whole in (self.path_of(PICONGPU), bp5):
            indices = sorted(whole.glob("*[dx].[0i]*"))
            self.assertNotEqual(indices, [])
            for part in [*indices, whole / "data.0"]:
                for share in (None, 0, 0.5):
                    with self.subTest(file=whole.name, part=part.name, share=share):
                        cut = shutil.copytree(whole, self.folder / "cut.bp", dirs_exist_ok=True)
                        (cut / part.name).unlink()
                        if share is not None:
                            data = part.read_bytes()
                            (cut / part.name).write_bytes(data[: int(share * len(data))])
                        self.assert_refused(run(HALOARK, "inspect", cut), "cut.bp", "damaged")
                shutil.rmtree(cut)


if __name__ == "__main__":
    unittest.main()
