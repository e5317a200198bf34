"""Each way in which real programs bend openPMD gives the clean file's values."""

import unittest

import h5py
import numpy as np
from harness import HALOARK, Test, needs_adios2, needs_hdf5, needs_openpmd_tools, run
from records import read_all

RHO = np.arange(6.0).reshape(2, 3)  # by x and then y
X = np.array([0.25, 0.5, 0.75, 1.0])
CLEAN = {"meshes/rho": RHO, "particles/e/position/x": X, "particles/e/charge": np.full(4, -1.0)}


def fixed(text):
    return np.array(text, dtype="S")


def write_clean(file, step="7"):
    root = {"openPMD": "1.1.0", "basePath": "/data/%T/", "iterationEncoding": "groupBased"}
    root |= {"meshesPath": "meshes/", "particlesPath": "particles/"}
    file.attrs.update({key: fixed(text) for key, text in root.items()})
    iteration = file.create_group(f"data/{step}")
    add_mesh(iteration, RHO, "C", ["x", "y"])
    iteration.create_dataset("particles/e/position/x", data=X).attrs["unitSI"] = 1.0
    charge = iteration.create_group("particles/e/charge")
    charge.attrs.update(value=-1.0, shape=np.array([4], "u8"), unitSI=1.0)
    return iteration


def add_mesh(iteration, data, order, labels, **storage):
    iteration.pop("meshes/rho", None)
    mesh = iteration.create_dataset("meshes/rho", data=data, **storage)
    mesh.attrs.update(dataOrder=fixed(order), axisLabels=fixed(labels), unitSI=1.0)
    mesh.attrs.update(geometry=fixed("cartesian"), gridSpacing=[1.0, 2.0], position=[0.0, 0.0])


def set_attributes(path, **attributes):
    return lambda iteration: iteration[path].attrs.update(attributes)


def with_strings(padding, spare):
    def rewrite(iteration):
        root = iteration.file
        for key, value in list(root.attrs.items()):
            kind = h5py.h5t.C_S1.copy()
            kind.set_size(len(value) + len(spare))
            kind.set_strpad(padding)
            del root.attrs[key]
            attribute = h5py.h5a.create(root.id, key.encode(), kind, h5py.h5s.create(0))
            attribute.write(np.frombuffer(value + spare, f"S{kind.get_size()}").reshape(()), kind)

    return rewrite


def add_patches(counts, offsets):
    def add(iteration):
        patches = iteration.create_group("particles/e/particlePatches")
        patches["numParticles"] = np.array(counts, "u8")
        patches["numParticlesOffset"] = np.array(offsets, "u8")
        for name in ("offset/x", "extent/x"):
            patches.create_group(name).attrs.update(value=9.0, shape=[len(counts)])

    return add


def add_clutter(iteration):
    iteration.file.create_group("header").attrs["_size"] = 3
    iteration["meshes/rho"].attrs["_global_start"] = [0, 0, 0]
    iteration.file.attrs["date"] = fixed(b"\xff\xfe junk")
    iteration["particles/e/particles_info"] = np.array([1, 0, 0, 0, 0, 3, 1, 0, 0, 0], "u8")


def link_positions(make_link):
    def move(iteration):
        iteration.file.move(f"{iteration.name}/particles/e/position", "/shared")
        iteration["particles/e/position"] = make_link(iteration.file["shared"])
        iteration.file["loop"] = h5py.SoftLink("/")

    return move


CHARGE = "particles/e/charge"
ODDITIES = {
    "a constant of no particles": set_attributes(CHARGE, shape=np.array([0], "u8")),
    "a constant of one particle": set_attributes(CHARGE, shape=np.array([1], "i4")),
    "a single value for a list": set_attributes(CHARGE, shape=np.uint64(4)),
    "lists for single values": set_attributes(CHARGE, value=[-1.0], unitSI=[1.0]),
    "integer units": set_attributes(CHARGE, unitSI=1, unitDimension=[0] * 7),
    "variable-length strings": set_attributes("/", openPMD="1.1.0", meshesPath="meshes/"),
    "padded strings": with_strings(h5py.h5t.STR_NULLPAD, b"\0\0\0"),
    "strings with no room to end": with_strings(h5py.h5t.STR_NULLTERM, b""),
    "junk after a string's end": with_strings(h5py.h5t.STR_NULLTERM, b"\0junk"),
    "version 1.0": set_attributes("/", openPMD=fixed("1.0.0")),
    "a long position": set_attributes("meshes/rho", position=np.zeros(3, np.longdouble)),
    "a spacing too many": set_attributes("meshes/rho", gridSpacing=[1.0, 2.0, 3.0]),
    "a single spacing": set_attributes("meshes/rho", gridSpacing=1.0),
    "y first": lambda iteration: add_mesh(iteration, RHO.T, "C", ["y", "x"]),
    "Fortran order": lambda iteration: add_mesh(iteration, RHO.T, "F", ["x", "y"]),
    "big-endian": lambda iteration: add_mesh(iteration, RHO.astype(">f8"), "C", ["x", "y"]),
    "deflated": lambda iteration: add_mesh(
        iteration, RHO, "C", ["x", "y"], chunks=(1, 2), shuffle=True, compression="gzip"
    ),
    "a padded iteration": lambda iteration: iteration.file.move("data/7", "data/0000000007"),
    "patches out of order": add_patches([3, 0, 1], [1, 0, 0]),
    "patches that miss particles": add_patches([1, 1], [0, 1]),
    "a hard link": link_positions(lambda group: group),
    "a soft link": link_positions(lambda group: h5py.SoftLink(group.name)),
    "libSplash's clutter": add_clutter,
}


@needs_hdf5
class Oddities(Test):
    def write(self, change):
        with h5py.File(self.folder / "odd.h5", "w") as file:
            change(write_clean(file))
        return self.folder / "odd.h5"

    def read(self, path, **options):
        arrays = read_all(self.convert(path, "read.hark", **options))
        return {name.removeprefix("7/"): array for name, array in arrays.items()}

    def test_each_gives_the_clean_values(self):
        for name, change in ODDITIES.items():
            with self.subTest(name):
                np.testing.assert_equal(self.read(self.write(change)), CLEAN)

    def test_empty_species_and_odd_records_are_kept(self):
        def change(iteration):
            iteration["particles/none/position/x"] = np.empty(0)
            iteration["particles/null/position/x"] = h5py.Empty("f4")
            iteration.copy(CHARGE, "particles/none/charge")
            iteration["particles/H1+/position/t"] = X
            iteration["particles/H1+/id"] = 4 * X
            iteration["particles/nowhere/weighting"] = X

        added = {"none/position/x": [], "null/position/x": [], "none/charge": []}
        added |= {"H1+/position/t": X, "H1+/id": 4 * X, "nowhere/weighting": X}
        known = CLEAN | {f"particles/{name}": np.array(values) for name, values in added.items()}
        np.testing.assert_equal(self.read(self.write(change), ranks=3), known)

    def test_meshes_may_lie_in_the_iteration_itself(self):
        def change(iteration):
            iteration.move("meshes/rho", "rho")
            iteration.file.attrs.update(meshesPath=fixed(""), particlesPath=fixed("nothing/"))

        np.testing.assert_equal(self.read(self.write(change)), {"meshes/rho": RHO})

    def test_what_cannot_be_read_is_never_called_equal(self):
        def change(iteration):
            iteration["meshes/envelope"] = np.zeros((2, 2, 2, 2))
            iteration["meshes/far"] = h5py.ExternalLink("other.h5", "/far")
            iteration["particles/far"] = h5py.ExternalLink("other.h5", "/far")

        odd = self.write(change)
        self.assertIn("leaving out 7/meshes/far", self.succeed(HALOARK, "inspect", odd).stderr)
        self.assertIn("envelope", self.assert_exits(2, HALOARK, "compare", odd, odd).stderr)
        self.assert_exits(2, HALOARK, "compare", odd, odd, "--records", "7/particles")
        self.succeed(HALOARK, "compare", odd, odd, "--records", "7/particles/e")
        flags = ["--records", "7/meshes/far"]
        self.assert_exits(2, HALOARK, "convert", odd, self.folder / "empty.hark", *flags)

    def test_a_name_beyond_the_standard_survives_a_conversion(self):
        odd = self.write(lambda iteration: iteration.move("meshes/rho", "meshes/rho_H+"))
        self.assertIn("7/meshes/rho_H+", self.inspect(self.convert(odd, "again.h5")))

    def test_a_vast_constant_is_not_converted(self):
        def change(iteration):
            iteration.create_group("meshes/vast").attrs.update(value=1.0, shape=[2**18] * 3)

        result = run(HALOARK, "convert", self.write(change), self.folder / "vast.hark")
        self.assert_refused(result, "meshes/vast", "claims")

    def test_a_missing_filter_is_no_damage(self):
        odd = self.write(
            lambda it: add_mesh(it, 0 * RHO.repeat(99, 1), "C", "x", compression="lzf")
        )
        self.assertIn("filter", self.assert_exits(2, HALOARK, "inspect", odd).stderr)

    def test_an_inconsistent_file_gives_one_error(self):
        def newer(iteration):
            iteration.file.attrs["openPMD"] = "3.0.0"

        def longer(iteration):
            iteration["particles/e/position/y"] = np.zeros(5)

        def vast(iteration):
            iteration.create_dataset("particles/vast/id", (2**40,), "f8", chunks=(1024,))

        for change, phrases in (
            (newer, ["version 3.0.0"]),
            (longer, ["position/y", "5"]),
            (vast, ["vast/id", "claims"]),
        ):
            self.assert_refused(
                run(HALOARK, "inspect", self.write(change), ranks=2), "odd.h5", *phrases
            )
        self.assert_refused(run(HALOARK, "inspect", self.folder / "gone.h5", ranks=2), "gone.h5")

    @needs_adios2
    @needs_openpmd_tools
    def test_files_of_openpmd_api_in_each_container(self):
        import openpmd_api as api

        for name in ("group.bp4", "group.bp5", "file_%T.bp5", "file_%05T.h5"):
            with self.subTest(name):
                options = {"iteration_encoding": "file_based" if "%" in name else "group_based"}
                series = api.Series(str(self.folder / name), api.Access.create, options)
                for step in (7, 12):
                    iteration = series.iterations[step]
                    rho, species = iteration.meshes["rho"], iteration.particles["e"]
                    rho.axis_labels, rho.grid_spacing = ["x", "y"], [1.0, 2.0]
                    for component, data in ((rho, RHO + step - 7), (species["position"]["x"], X)):
                        component.reset_dataset(api.Dataset(data.dtype, data.shape))
                        component.store_chunk(data)
                    species["charge"].reset_dataset(api.Dataset(X.dtype, X.shape))
                    species["charge"].make_constant(-1.0)
                    iteration.close()
                series.close()
                later = {f"12/{key}": value for key, value in CLEAN.items()}
                later["12/meshes/rho"] = RHO + 5
                np.testing.assert_equal(self.read(self.folder / name, ranks=2), CLEAN | later)


if __name__ == "__main__":
    unittest.main()
