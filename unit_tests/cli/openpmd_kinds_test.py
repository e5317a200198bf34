"""Every kind of openPMD file gives its values in every verb, and one iteration opens by itself."""

import json
import unittest

import h5py
import numpy as np
import pmd
from harness import (
    HALOARK,
    HAS_ADIOS2,
    SAMPLES,
    Test,
    needs_adios2,
    needs_hdf5,
    needs_openpmd_tools,
    needs_samples,
    run,
)

import haloark

REPORTS = SAMPLES / "reports"
CONTAINERS = [".h5"] + [".bp4", ".bp5"] * HAS_ADIOS2
X = np.arange(4.0)


def store(component, data, offset=None, extent=None):
    import openpmd_api as api

    options = {"hdf5": {"dataset": {"chunks": list(data.shape)}}}
    component.reset_dataset(api.Dataset(data.dtype, extent or data.shape, json.dumps(options)))
    component.store_chunk(data, offset or [0] * data.ndim, data.shape)


class Verbs(Test):
    def assert_survives(self, path):
        for name in ["copy.hark"] + [f"copy{extension}" for extension in CONTAINERS[::2]]:
            copy = self.convert(path, name, ranks=2)
            self.succeed(HALOARK, "compare", path, copy)
            self.assertLess(sum(part.stat().st_size for part in [copy, *copy.glob("*")]), 1 << 24)

    def write_with_api(self, name, fill, steps=(0,), encoding="group_based", access="create"):
        import openpmd_api as api

        series = api.Series(
            str(self.folder / name), getattr(api.Access, access), {"iteration_encoding": encoding}
        )
        for step in steps:
            iteration = series.write_iterations()[step]
            fill(iteration, step)
            iteration.close()
        series.close()
        return self.folder / name


@needs_hdf5
@needs_samples
class Reports(Verbs):
    def assert_known(self, sample, rename=str, *flags):
        found = self.inspect(REPORTS / sample, *flags, ranks=2)
        for name, known in json.loads((REPORTS / "expected.json").read_text())[sample][
            "records"
        ].items():
            record = found[rename(name)]
            self.assertEqual(
                (record["type"], sorted(record["shape"])), (known["type"], sorted(known["shape"]))
            )
            for key in {"min", "max", "sum"} & set(known):
                np.testing.assert_allclose(
                    record[key], known[key], 1e-11, 1e-12 * abs(known.get("max", 0)), err_msg=name
                )

    def test_hdf5_files(self):
        for sample in ("envelope.h5", "refined_8.h5", "fortran_constant.h5"):
            with self.subTest(sample):
                self.assert_known(sample)
                self.assert_survives(REPORTS / sample)

    def test_axes_come_in_their_order(self):
        with haloark.open(self.convert(REPORTS / "fortran_constant.h5", "e.hark")) as file:
            np.testing.assert_array_equal(file["0/meshes/E/x"], 10 * np.c_[:5] + np.r_[:3])
            np.testing.assert_array_equal(file["0/meshes/E/y"], np.full((5, 3), 2))
        with (
            haloark.open(self.convert(REPORTS / "envelope.h5", "a.hark")) as file,
            h5py.File(REPORTS / "envelope.h5") as theirs,
        ):
            np.testing.assert_array_equal(
                file["0/meshes/laserEnvelope"][...] @ [1, 1j],
                theirs["data/0/meshes/laserEnvelope"][...].T,
            )

    def test_beam_physics(self):
        self.assert_known(
            "astra_particles.h5", lambda name: name.replace("/", "/particles/electron/", 1)
        )
        self.assert_survives(REPORTS / "astra_particles.h5")
        self.assert_survives(SAMPLES / "openpmd/bmad_particles.h5")

    @needs_adios2
    def test_adios_files(self):
        for sample in ("variable_based.bp5", "carpetx_checkpoint.bp5"):
            with self.subTest(sample):
                self.assert_known(sample)
                self.assert_survives(REPORTS / sample)

    def test_a_grid_that_openfpm_wrote(self):
        self.assert_known(
            "lid_driven_cavity_reference.hdf5",
            str,
            "--dimension",
            2,
            "--properties",
            "float32x2,float32",
        )

    def test_json_is_refused_with_the_way_to_convert_it(self):
        self.assert_refused(
            run(HALOARK, "inspect", REPORTS / "plain.json", ranks=2), "JSON", "openpmd-pipe"
        )


@needs_hdf5
@needs_openpmd_tools
class MadeFiles(Verbs):
    def test_toml_is_refused_with_the_way_to_convert_it(self):
        path = self.write_with_api(
            "plain.toml", lambda iteration, _: store(iteration.meshes["rho"], X)
        )
        self.assert_refused(run(HALOARK, "inspect", path), "TOML", "openpmd-pipe")

    def test_complex_records_stay_complex(self):
        def fill(iteration, _):
            store(iteration.meshes["a"], (X + 2j).astype("c8"))
            store(iteration.meshes["E"]["x"], X * 1j)
            iteration.meshes["E"]["y"].reset_dataset(pmd.dataset("c16", [4]))
            iteration.meshes["E"]["y"].make_constant(np.array([1 - 1j]))

        for extension in CONTAINERS:
            path = self.write_with_api(f"complex{extension}", fill)
            self.assertEqual(self.inspect(path)["0/meshes/E/y"]["sum"], [4, -4])
            again = self.convert(self.convert(path, "between.hark"), f"again{extension}")
            np.testing.assert_equal(pmd.read(again), pmd.read(path))

    def test_a_vast_level_costs_what_it_stores(self):
        def fill(iteration, step):
            level = iteration.meshes["rho_lvl9"]
            level.axis_labels = ["x", "y", "z"]
            store(level, np.full((4, 4, 4), 2.0 + step), [2**15, 8 + 4 * step, 0], [2**16] * 3)
            store(iteration.meshes["rho"], X)

        for extension in CONTAINERS:
            path = self.write_with_api(f"vast{extension}", fill, steps=(0, 1))
            found = self.inspect(path, ranks=2)
            self.assertEqual(
                [found[f"1/meshes/{name}"]["sum"] for name in ("rho", "rho_lvl9")], [6, 192]
            )
            self.assert_survives(path)
            with haloark.open(self.folder / "copy.hark") as file:
                np.testing.assert_array_equal(
                    file["1/meshes/rho_lvl9"][2**15 : 2**15 + 4, 12:16, :4], 3
                )
            moved = self.write_with_api(
                f"moved{extension}", lambda iteration, _: fill(iteration, 0), steps=(0, 1)
            )
            self.succeed(HALOARK, "compare", path, moved, "--records", "0/meshes")
            self.assert_exits(1, HALOARK, "compare", path, moved, "--records", "1/meshes/rho_lvl9")

    def test_an_extent_beyond_counting_condemns_no_other_record(self):
        path = self.write_with_api(
            "endless.h5", lambda iteration, _: store(iteration.meshes["rho"], X)
        )
        with h5py.File(path, "a") as file:
            file.create_dataset("data/0/meshes/rho_lvl20", (2**20,) * 3, "f8", chunks=(4, 4, 4))
        self.assertEqual(list(self.inspect(path)), ["0/meshes/rho"])

    def test_variable_based_steps_change_their_shapes_constants_and_species(self):
        def fill(iteration, step):
            iteration.time = step / 2
            store(iteration.meshes["rho"], np.arange(3.0 + step))
            if step != 10:
                store(iteration.particles["e"]["position"]["x"], X + step)
                iteration.particles["e"]["charge"].reset_dataset(pmd.dataset("f8", [4]))
                iteration.particles["e"]["charge"].make_constant(-1.0 - step)

        for extension in CONTAINERS:
            steps = (0,) if extension == ".h5" else (0, 10, 20)
            path = self.write_with_api(f"steps{extension}", fill, steps, "variable_based")
            if extension != ".h5":
                self.write_with_api(
                    path.name,
                    lambda iteration, _: fill(iteration, 5),
                    (0,),
                    "variable_based",
                    "append",
                )
            known = {name: array.sum() for name, array in pmd.read(path).items()}
            self.assertEqual(
                {name: record["sum"] for name, record in self.inspect(path, ranks=2).items()}, known
            )
            self.assertEqual(known[f"{steps[-1]}/particles/e/charge"], -4 - 4 * steps[-1])
            self.assert_survives(path)

    def test_a_species_with_no_datasets_has_no_particles(self):
        def fill(iteration, _):
            store(iteration.particles["e"]["position"]["x"], X)
            store(iteration.particles["e"]["weighting"], X)

        path = self.write_with_api("gone.h5", fill, steps=(0, 1, 2))
        with h5py.File(path, "a") as file:
            file["data/1/particles/e"].clear()
            del file["data/2/particles/e/position/x"], file["data/2/particles/e/weighting"]
            file.create_group("data/2/particles/e/weighting").attrs.update(value=1.0, shape=[1])
        found = self.inspect(path)
        self.assertEqual(
            [found[f"{step}/particles/e/position/x"]["shape"] for step in range(3)], [[4], [0], [0]]
        )
        self.assert_survives(path)
        self.convert(path, "gone.vtkhdf")

    def test_the_meshes_of_version_2(self):
        values = np.arange(6.0).reshape(3, 1, 2) * (1 + 1j)
        with h5py.File(self.folder / "map.h5", "w") as file:
            file.attrs.update(
                openPMD="2.0.0",
                basePath="/data/%T/",
                meshesPath="meshes/",
                externalFieldPath="/ExternalFieldPath/%T/",
            )
            field = file.create_group("ExternalFieldPath/1")
            field.attrs.update(
                gridGeometry="cylindrical",
                axisLabels=["z", "theta", "r"],
                gridSpacing=[3.0, 0, 2],
                gridOriginOffset=[7.0, 0, 0],
            )
            field["magneticField/z"] = values
            file["data/1/meshes/f"] = values.real[:, 0]
            file["data/1/meshes/f"].attrs.update(
                axisLabels=["x", "y"], gridSpacing=[1.0, 1], gridUnitSI=[2.0, 8]
            )
        with haloark.open(self.convert(self.folder / "map.h5", "map.hark")) as file:
            field, mesh = file["1/meshes/magneticField/z"], file["1/meshes/f"]
            np.testing.assert_array_equal(field[...] @ [1, 1j], values.T)
            self.assertEqual(
                [list(field.metadata[key]) for key in ("gridSpacing", "gridGlobalOffset")],
                [[2, 0, 3], [0, 0, 7]],
            )
            self.assertEqual(
                [list(mesh.metadata[key]) for key in ("gridSpacing", "gridUnitSI")], [[1, 4], [2]]
            )

    def test_one_iteration_opens_though_the_others_are_damaged(self):
        for name in ("group.h5", "file_%03T.h5"):
            encoding = "file_based" if "%" in name else "group_based"
            self.write_with_api(
                name,
                lambda iteration, step: store(iteration.meshes["rho"], X + step),
                range(4),
                encoding,
            )
        with h5py.File(self.folder / "group.h5", "a") as file:
            file.create_group("data/1/meshes/bad").attrs.update(value=1.0, shape=[-1])
        (self.folder / "file_001.h5").write_bytes(b"cut")
        for name in ("group.h5", "file_%T.h5"):
            self.assertEqual(
                self.inspect(self.folder / name, "--records", "2/meshes", ranks=3)["2/meshes/rho"][
                    "sum"
                ],
                14,
            )
            self.assertNotEqual(run(HALOARK, "inspect", self.folder / name, ranks=3).returncode, 0)

    def test_an_append_that_fails_halfway_leaves_the_series(self):
        source = self.write_with_api(
            "source.h5", lambda iteration, _: store(iteration.meshes["rho"], np.arange(1e4))
        )
        good = self.convert(source, "good.hark")
        bad = self.folder / "bad.hark"
        bad.write_bytes(good.read_bytes().replace(np.float64(9876).tobytes(), bytes(8)))
        for extension in CONTAINERS:
            series = self.write_with_api(
                f"series{extension}", lambda iteration, _: store(iteration.meshes["rho"], X), (5,)
            )
            self.assert_exits(1, HALOARK, "convert", bad, series, "--append", ranks=2)
            self.assertEqual(list(pmd.read(series)), ["5/meshes/rho"])
            self.succeed(HALOARK, "convert", good, series, "--append", ranks=2)
            np.testing.assert_equal(
                pmd.read(series), {"0/meshes/rho": np.arange(1e4), "5/meshes/rho": X}
            )


if __name__ == "__main__":
    unittest.main()
