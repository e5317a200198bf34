"""The Python package puts each point where it lies."""

import unittest
from importlib.util import find_spec

import numpy as np
from harness import BUILD, FORMAT_1, FORMAT_2, SAMPLES, needs_hdf5, needs_samples
from python_case import PythonTest, count, reads

import haloark


@unittest.skipUnless(find_spec("xarray"), "this Python lacks xarray")
class Xarray(PythonTest):
    def opened(self, path):
        file = haloark.open(path)
        self.addCleanup(file.close)
        return file

    def assert_coordinates(self, array, **expected):
        self.assertEqual(array.dims, tuple(expected))
        self.assertEqual({name: array[name].values.tolist() for name in expected}, expected)

    def test_without_a_domain_they_count_cells(self):
        u = self.opened(FORMAT_1)["u"].to_xarray()
        self.assert_coordinates(u, x=[*range(-1, 8)], y=[0.5, 1.5, 2.5, 3.5])
        self.assertEqual((u.name, u.sel(x=-1, y=2.5).item()), ("u", -98))

    def test_every_record_has_one(self):
        for name, record in self.opened(FORMAT_2).items():
            np.testing.assert_array_equal(record.to_xarray(), record.masked[...].data, name)

    def test_a_level_of_tensors_has_nan_in_its_gaps(self):
        f = self.opened(FORMAT_2)["f"].to_xarray()
        x = [(cell + 0.5) / 4 for cell in range(288)]
        self.assert_coordinates(f, x=x, component_0=["x", "y"], component_1=["x", "y", "z"])
        self.assertEqual((f.time.item(), f.attrs["domainEnd"], f.dtype), (0.5, 72, "f4"))
        np.testing.assert_array_equal(f[12:18, 0, 0], [1, 1, np.nan, np.nan, 2, 2])

    def test_integers_with_gaps_become_floats(self):
        u = self.opened(self.driven("SavesALevelOfNodes"))["u"].to_xarray()
        self.assert_coordinates(u, x=[-2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5], y=[0, 1, 3, 7, 15])
        np.testing.assert_array_equal(u.sel(x=0), [np.nan, 401, 402, 403, np.nan])

    def test_uneven_cells_walls_and_a_periodic_axis(self):
        metadata = {"cellEdgesX": [1, 2, 4, 8], "cellEdgesZ": [0, 1, 3], "gridUnitSI": [1e-6]}
        metadata |= {"gridGlobalOffset": [1, -1, 0], "gridSpacing": [7 / 3, 0.5, 1.5]}
        keys = {"nodal": [False, True, True], "lower_walls": [2, 0, 1], "upper_walls": [1, 0, 0]}
        keys |= {"periodic": [False, True, False], "metadata": metadata}
        path = self.in_blocks(np.zeros((6, 4, 4, 4)), [[0, 1, 3], [0, 4], [0, 2]], **keys)
        u = self.opened(path)["u"].to_xarray()
        x, y = [-0.5, 0.5, 1.5, 3, 6, 10], [-1, -0.5, 0, 0.5]
        self.assert_coordinates(u, x=x, y=y, z=[-1, 0, 1, 3], component=[0, 1, 2, 3])
        self.assertEqual(u.x.attrs, {"unitSI": 1e-6})

    def test_it_is_lazy_and_indexes_as_xarray_does(self):
        array = np.arange(8.0 * 6 * 4 * 3).reshape(8, 6, 4, 3)
        file = self.opened(self.in_blocks(array, [[0, 4, 8], [0, 3, 6], [0, 4]]))
        with reads() as subjects:
            u = file["u"].to_xarray().copy()
            repr(u)
            self.assertEqual(subjects, [])
            np.testing.assert_array_equal(u.sel(x=1.5, component="y"), array[1, ..., 1])
            self.assertEqual(count(subjects, "piece"), 2)
        whole = file["u"].to_xarray().load()
        for key in [(1, slice(None), [3, 0]), ([5, 1, 1], -1, [0, 2]), (slice(None, None, -2), 0)]:
            self.assertTrue(u[key].identical(whole[key]), key)
        u[0] = -1
        self.assertEqual(u.min(), -1)
        file.close()
        np.testing.assert_array_equal(whole, array)

    def test_a_run_has_its_mesh_and_its_species(self):
        flags = ["--grid", 8, "--particles", 512, "--steps", 4, "--checkpoint-every", 4]
        flags += ["--dt", 0.25, "--out", self.folder]
        self.succeed(BUILD / "bin/haloark-alpine", "landau", *flags, ranks=2)
        file = self.opened(self.folder / "step-000004.hark")
        potential = file["potential"].to_xarray()
        np.testing.assert_allclose(potential.z, (np.arange(8) + 0.5) * np.pi / 2)
        self.assertEqual((potential.time, potential.unitDimension), (1, [2, 1, -3, -1, 0, 0, 0]))
        self.assertEqual(file["electrons/velocity"].to_xarray().time, 1.125)
        electrons = file.to_xarray("electrons")
        self.assertEqual(set(electrons), {"position", "velocity", "id"})
        self.assertEqual(electrons.sizes["particle"], 512)
        self.assertEqual(electrons.velocity.timeOffset, 0.125)
        y = electrons.position.sel(position_component="y")
        np.testing.assert_array_equal(y, file["electrons/position"][:, 1])
        self.assertRaisesRegex(haloark.NoRecordError, "'ions'.*'electrons'", file.to_xarray, "ions")

    @needs_hdf5
    def test_a_trip_through_openpmd_moves_no_point(self):
        metadata = {"gridGlobalOffset": [1, -1], "gridSpacing": [0.25, 2]}
        path = self.rewritten({"u": np.ones((3, 2, 1))}, nodal=[True, False], metadata=metadata)
        for one in (path, self.convert(self.convert(path, "pmd.h5"), "again.hark")):
            self.assert_coordinates(self.opened(one)["u"].to_xarray(), x=[1, 1.25, 1.5], y=[0, 2])

    @needs_hdf5
    @needs_samples
    def test_other_programs_meshes_keep_their_axes(self):
        import h5py

        for sample, step, mesh, dimensions in [
            ("warp_2d_data00000255.h5", 255, "E/x", ("x", "z")),
            ("femm_thetaMode.h5", 1, "B/r", ("r", "z", "mode")),
        ]:
            file = self.opened(self.convert(SAMPLES / "openpmd" / sample, f"{step}.hark"))
            ours = file[f"{step}/meshes/{mesh}"].to_xarray()
            self.assertEqual(ours.dims, dimensions)
            with h5py.File(SAMPLES / "openpmd" / sample) as source:
                theirs = source[f"data/{step}/{source.attrs['meshesPath'].decode()}{mesh}"]
                common = theirs.parent.attrs
                labels = [label.decode() for label in common["axisLabels"]]
                np.testing.assert_array_equal(ours.transpose(..., *labels), theirs)
                for axis, label in enumerate(labels):
                    cells = np.arange(ours.sizes[label]) + theirs.attrs["position"][axis]
                    expected = (
                        common["gridGlobalOffset"][axis] + common["gridSpacing"][axis] * cells
                    )
                    np.testing.assert_allclose(ours[label], expected.astype(float))


if __name__ == "__main__":
    unittest.main()
