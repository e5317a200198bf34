"""`haloark compare` says that files agree or differ only where it knows."""

import unittest

import h5py
import hark
import numpy as np
from harness import HALOARK, SAMPLES, Test, needs_hdf5, needs_samples

RHO = np.arange(1.0, 5.0)


def write_openpmd(path, change=lambda iteration: None):
    with h5py.File(path, "w") as file:
        file.attrs.update(openPMD="1.1.0", basePath="/data/%T/")
        file.attrs.update(meshesPath="meshes/", particlesPath="particles/")
        iteration = file.create_group("data/7")
        iteration.attrs.update(time=2.0, dt=1.0, timeUnitSI=1.0)
        iteration["particles/e/position/x"] = RHO
        iteration["particles/e/id"] = np.arange(4)
        mesh = iteration.create_dataset("meshes/rho", data=RHO)
        mesh.attrs.update(geometry="cartesian", axisLabels=["x"], position=[0.5], timeOffset=0.0)
        mesh.attrs.update(gridSpacing=[1.0], gridGlobalOffset=[0.0], gridUnitSI=1.0)
        mesh.attrs.update(unitSI=1.0, unitDimension=[-3.0, 0, 0, 0, 0, 0, 0])
        change(iteration)
    return path


def replacing(records):
    def change(iteration):
        for name, value in records.items():
            iteration.pop(name, None)
            iteration[name] = value

    return change


def with_attributes(name="meshes/rho", **attributes):
    return lambda iteration: iteration[name].attrs.update(attributes)


class Compare(Test):
    def compare(self, code, a, b, *flags, ranks=None):
        """Gives all that it prints, which is the same verdict either way round."""
        results = [
            self.assert_exits(code, HALOARK, "compare", *files, *flags, ranks=ranks)
            for files in ((b, a), (a, b))
        ]
        text = results[1].stdout + results[1].stderr
        self.assertEqual("agree" in text, code == 0, text)
        return text

    def compare_changed(self, code, change, *flags):
        a, b = write_openpmd(self.folder / "a.h5"), write_openpmd(self.folder / "b.h5", change)
        return self.compare(code, a, b, *flags)


@needs_hdf5
class NotCompared(Compare):
    def test_a_record_that_one_file_hides_is_no_difference(self):
        far = h5py.ExternalLink("other.h5", "/far")
        for name, value in (
            ("meshes/rho", np.zeros((1, 1, 1, 1))),
            ("meshes/rho", far),
            ("meshes", far),
        ):
            self.assertIn("NOT COMPARED", self.compare_changed(2, replacing({name: value})))
        files = self.folder / "a.h5", self.folder / "b.h5"
        self.assert_exits(2, HALOARK, "compare", *files, "--records", "7/meshes/rho")
        self.compare(0, *files, "--records", "7/particles")

    def test_a_nested_group_or_a_broken_link_is_not_compared(self):
        for name, value in (("meshes/E/x/old", RHO), ("meshes/gone", h5py.SoftLink("/nothing"))):
            self.assertIn("NOT COMPARED", self.compare_changed(2, replacing({name: value})))

    def test_a_difference_elsewhere_is_still_one(self):
        change = replacing({"meshes/rho": np.zeros((1, 1, 1, 1)), "particles/e/position/x": -RHO})
        self.assertRegex(self.compare_changed(1, change), "7/meshes/rho +NOT COMPARED")

    def test_files_in_which_nothing_is_found_do_not_agree(self):
        def change(iteration):
            iteration.file.attrs.update(meshesPath="none/", particlesPath="none/")

        path = write_openpmd(self.folder / "a.h5", change)
        self.assertIn("no record", self.compare(2, path, path))

    def test_only_a_whole_comparison_speaks_of_the_files(self):
        a = hark.write(self.folder / "a.hark", {"u": np.ones((2, 1))})
        b = hark.write(self.folder / "b.hark", {"u": np.ones((2, 1)), "v": np.ones((2, 1))})
        self.assertIn("The files agree", self.compare(0, a, a))
        self.assertNotIn("The files agree", self.compare(0, a, b, "--records", "u"))
        result = self.succeed(HALOARK, "compare", "--reference", a, "--kernels", b)
        self.assertNotIn("The files agree", result.stdout)

    def test_records_are_chosen_across_a_conversion(self):
        a = hark.write(self.folder / "a.hark", {"E": np.ones((2, 2))})
        b = self.convert(hark.write(self.folder / "b.hark", {"E": np.ones((2, 3))}), "b.h5")
        result = self.assert_exits(1, HALOARK, "compare", a, b, "--records", "E")
        self.assertRegex(result.stdout, "E/z +DIFFERENT: only in B")
        self.succeed(HALOARK, "compare", a, b, "--records", "E/y")

    def test_an_offset_that_a_conversion_added_counts_once_it_is_changed(self):
        a = hark.write(self.folder / "a.hark", {"e/position": np.ones((2, 2))})
        b = self.convert(a, "b.h5")
        self.compare(0, a, b)
        with h5py.File(b, "r+") as file:
            file["data/0/particles/e/positionOffset/x"].attrs["value"] = 5.0
        self.assertIn("positionOffset/x", self.compare(1, a, b))


@needs_hdf5
class Units(Compare):
    @needs_samples
    def test_the_sample_differs_also_as_a_checkpoint(self):
        code, si = SAMPLES / "reports/units_code.h5", SAMPLES / "reports/units_si.h5"
        self.assertIn("unitSI 1e+24 in A and 1 in B", self.compare(1, code, si, ranks=2))
        self.compare(1, self.convert(code, "code.hark"), si, "--tolerance", 0.5)

    def test_values_are_compared_in_one_unit(self):
        def in_thousands(iteration):
            iteration["meshes/rho"][...] = RHO / 1000
            iteration["meshes/rho"].attrs.update(unitSI=1e3, gridSpacing=[0.25], gridUnitSI=4.0)

        self.compare_changed(0, in_thousands, "--tolerance", 1e-15)
        text = self.compare_changed(1, with_attributes(unitSI=3.0))
        self.assertRegex(text, "7/meshes/rho +8 +0.666667 +DIFFERENT")

    def test_equal_numbers_that_mean_something_else_differ(self):
        for key, change in (
            ("unitDimension", with_attributes(unitDimension=[0.0] * 7)),
            ("axisLabels", with_attributes(axisLabels=["z"])),
            ("position", with_attributes(position=[0.0])),
            ("gridSpacing", with_attributes(gridUnitSI=1e-6)),
            ("gridGlobalOffset", with_attributes(gridGlobalOffset=[1.0])),
            ("time", with_attributes(".", timeUnitSI=1e-15)),
        ):
            self.assertIn(f"DIFFERENT in {key}", self.compare_changed(1, change))
        self.compare_changed(0, with_attributes(gridSpacing=[1 + 1e-12]), "--tolerance", 1e-9)

    def test_a_file_without_units_is_compared_as_it_is_stored(self):
        path = write_openpmd(self.folder / "a.h5", with_attributes(unitSI=3.0))
        flags = ["--records", "7/meshes/rho"]
        raw = self.convert(path, "rho.bin", *flags)
        self.succeed(HALOARK, "compare", path, raw, "--cells", 4, *flags)

    def test_fields_on_other_points_differ(self):
        field = {"u": np.ones((4, 1))}
        a = hark.write(self.folder / "a.hark", field, lower_walls=[1])
        for word, keys in (
            ("centring", {"lower_walls": [1], "nodal": [True]}),
            ("walls", {"upper_walls": [1]}),
        ):
            b = hark.write(self.folder / "b.hark", field, **keys)
            self.assertIn(f"DIFFERENT in {word}", self.compare(1, a, b))


class Ids(Compare):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(3)

    def species(self, name, ids, values, order=...):
        arrays = {"e/x": np.array(values)[order], "e/id": np.array(ids)[order, None]}
        return hark.write(self.folder / name, arrays)

    @needs_hdf5
    @needs_samples
    def test_the_sample_agrees(self):
        a, c = (SAMPLES / f"reports/repeated_ids_{letter}.h5" for letter in "ac")
        self.compare(0, a, c, "--tolerance", 1e-9)
        self.compare(1, a, c)

    def test_particles_that_share_an_id_pair_by_their_values(self):
        ids, values = np.arange(3000) // 3, self.random.normal(size=(3000, 2)).astype("f4")
        values[0, 0] = np.nan
        a = self.species("a.hark", ids, values)
        nudged = values * (1 + 1e-12 * self.random.normal(size=values.shape))
        ids_in_place = np.arange(3000).reshape(-1, 3)[:, ::-1].ravel()
        for order, ranks in ((self.random.permutation(3000), 2), (ids_in_place, None)):
            self.compare(0, a, self.species("b.hark", ids, values.astype("f8"), order))
            b = self.species("b.hark", ids, nudged, order)
            self.compare(0, a, b, "--tolerance", 1e-9, ranks=ranks)
            self.compare(1, a, b)

    def test_a_difference_that_another_pairing_might_mend_is_not_certain(self):
        a = self.species("a.hark", [5, 5, 6], [[1, 10], [1 + 1e-12, 20], [3, 30]])
        b = self.species("b.hark", [5, 5, 6], [[1, 20], [1 + 1e-12, 10], [3, 30]])
        for flag in ("--tolerance", "--absolute-tolerance"):
            self.assertIn("ids repeat", self.compare(2, a, b, flag, 1e-9, ranks=2))
        b = self.species("b.hark", [5, 5, 6], [[1, 20], [1 + 1e-12, 10], [3, 31]])
        self.compare(1, a, b, "--tolerance", 1e-9)

    def test_ids_pair_the_particles_even_if_they_are_not_chosen(self):
        ids, values = np.arange(50), self.random.normal(size=(50, 2))
        a = self.species("a.hark", ids, values)
        for code, other_ids, other_values, order in (
            (0, ids, values, self.random.permutation(50)),
            (1, ids, -values, self.random.permutation(50)),
            (0, ids + 50, values, ids),
            (1, ids + 50, -values, ids),
        ):
            b = self.species("b.hark", other_ids, other_values, order)
            self.compare(code, a, b, "--records", "e/x")

    @needs_hdf5
    def test_ids_that_cannot_be_read_leave_the_order_open(self):
        far = h5py.ExternalLink("other.h5", "/far")
        change = replacing({"particles/e/id": far, "particles/e/position/x": RHO[::-1]})
        self.assertIn("ids cannot be read", self.compare_changed(2, change))


if __name__ == "__main__":
    unittest.main()
