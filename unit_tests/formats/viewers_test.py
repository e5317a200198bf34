"""Other programs find our values at their coordinates. viewers_test.cpp says what was saved."""

import tempfile
import unittest
from pathlib import Path

import numpy as np
import pmd
import vtkhdf
from harness import BUILD, HAS_ADIOS2, Test, drive, needs_hdf5, needs_openpmd_tools, needs_vtk

import haloark

FOLDER = tempfile.TemporaryDirectory()
FILES = Path(FOLDER.name)
EXTENSIONS = [".h5"] + [".bp", ".bp4"] * HAS_ADIOS2
GRIDS = [(axes, ends) for axes in (1, 2, 3) for ends in ("walls", "periodic")]
UPPER = [3, 6, 11]
LIGHT_SPEED = 299792458


def saved(name):
    if not any(FILES.iterdir()):
        result = drive("SavesForViewers", FILES, ranks=3)
        assert result.returncode == 0, result.stdout + result.stderr
    return FILES / name


def value_at(coordinates, step=0):
    return sum(10**axis * x for axis, x in enumerate(coordinates)) + 1000 * step


def nodal_axes(axes):
    """For each field, along which axes it is nodal."""
    fields = {f"s{bits}": [bits >> axis & 1 for axis in range(axes)] for bits in range(2**axes)}
    for along, letter in enumerate("xyz"):
        fields[f"E/{letter}"] = [axis != along for axis in range(axes)]
        fields[f"B/{letter}"] = [axis == along for axis in range(axes)]
    return fields


def points_of(nodal, ends):
    return int(np.prod([4 + (ends == "walls" and is_nodal) for is_nodal in nodal]))


def particles_in(step):
    return np.arange([12, 0, 18][step])


@needs_hdf5
@needs_openpmd_tools
class OpenPmd(Test):
    def assert_viewed(self, series, axes, ends, step=0):
        for name, nodal in nodal_axes(axes).items():
            values, about = series.get_field(*name.split("/"), iteration=step)
            coordinates = np.meshgrid(*[getattr(about, x) for x in "xyz"[:axes]], indexing="ij")
            inside = np.all([x <= end for x, end in zip(coordinates, UPPER)], axis=0)
            self.assertEqual(inside.sum(), points_of(nodal, ends), name)
            np.testing.assert_array_equal(values[inside], value_at(coordinates, step)[inside], name)
            np.testing.assert_array_equal(values[~inside], 0, name)
        x, ux, w = series.get_particle(["x", "ux", "w"], "e", iteration=step)
        np.testing.assert_array_equal(x, particles_in(step))
        np.testing.assert_allclose(ux, particles_in(step) / (2 * 3 * LIGHT_SPEED))
        np.testing.assert_array_equal(w, np.full(len(x), 5))

    def test_every_centring_with_walls_and_without(self):
        for axes, ends in GRIDS:
            self.assertEqual(pmd.validator_errors(saved(f"{axes}d_{ends}.h5")), "")
            for extension in EXTENSIONS:
                path = saved(f"{axes}d_{ends}{extension}")
                arrays = pmd.read(path)
                self.assertEqual(len({arrays[f"0/meshes/E/{x}"].shape for x in "xyz"}), 1)
                for backend in ["openpmd-api"] + ["h5py"] * (extension == ".h5"):
                    with self.subTest(path.name, backend=backend):
                        series = pmd.view(path, backend)
                        self.assert_viewed(series, axes, ends)
                        self.assertEqual(len(series.get_particle(["x"], "none", iteration=0)[0]), 0)

    def test_appended_iterations(self):
        self.assertEqual(pmd.validator_errors(saved("3d_run.h5")), "")
        for ending in EXTENSIONS + ["_steps.bp"] * HAS_ADIOS2:
            with self.subTest(ending):
                series = pmd.view(saved(f"2d_run{ending}"))
                self.assertEqual(series.t.tolist(), [0, 0.5, 1])
                for step in (2, 0, 1):
                    self.assert_viewed(series, 2, "walls", step)
                fine = pmd.read(saved(f"2d_levels{ending}"))["2/meshes/u_lvl1"][4:8, 2:6]
                x, y = np.mgrid[4:8, 2:6] + 0.5
                np.testing.assert_array_equal(fine, value_at([1 + x / 4, 2 + y / 2], 2))


@needs_hdf5
@needs_vtk
class VtkHdf(Test):
    def assert_shown(self, datasets, axes, ends, step=0):
        fields = {
            name: found
            for dataset in datasets
            for name, found in vtkhdf.arrays(dataset).items()
            if dataset.IsA("vtkImageData")
        }
        for name, nodal in nodal_axes(axes).items():
            places, values = fields[name.replace("/", "_")]
            self.assertEqual(len(values), points_of(nodal, ends), name)
            np.testing.assert_allclose(values, value_at(places.T[:axes], step), 1e-14, err_msg=name)
        electrons = next(dataset for dataset in datasets if dataset.IsA("vtkPolyData"))
        numbers = particles_in(step)
        self.assertEqual(electrons.GetNumberOfVerts(), len(numbers))
        if len(numbers) > 0:
            places, momenta = vtkhdf.arrays(electrons)["momentum"]
            np.testing.assert_array_equal(
                places, np.outer(numbers, [1, 2, 3][:axes] + [0] * (3 - axes))
            )
            np.testing.assert_array_equal(momenta, np.outer(numbers, [1, 0, 0]))
            np.testing.assert_array_equal(vtkhdf.arrays(electrons)["mass"][1], 2)
            self.assertEqual(electrons.GetCell(len(numbers) - 1).GetPointId(0), len(numbers) - 1)

    def assert_levels(self, path, axes, fine_cells):
        steps = vtkhdf.read(path)
        self.assertEqual(list(steps), [0, 0.5, 1])
        for step, amr in enumerate(steps.values()):
            self.assertTrue(amr.IsA("vtkOverlappingAMR"))
            cells = 0
            for block in vtkhdf.leaves(amr):
                places, values = vtkhdf.arrays(block)["u"]
                np.testing.assert_allclose(values, value_at(places.T[:axes], step), 1e-14)
                cells += len(values)
            self.assertEqual(cells, 4**axes + fine_cells * (step != 1))

    def test_fields_are_images_and_particles_points(self):
        for axes, ends in GRIDS:
            with self.subTest(axes=axes, ends=ends):
                (data,) = vtkhdf.read(saved(f"{axes}d_{ends}.vtkhdf")).values()
                self.assert_shown(vtkhdf.leaves(data), axes, ends)

    def test_steps_are_one_time_series_whether_saved_or_converted(self):
        for axes in (2, 3):
            converted = self.convert(saved(f"{axes}d_run.h5"), "run.vtkhdf", ranks=2)
            for path in (saved(f"{axes}d_run.vtkhdf"), converted):
                steps = vtkhdf.read(path)
                self.assertEqual(list(steps), [0, 0.5, 1])
                for step, data in enumerate(steps.values()):
                    self.assert_shown(vtkhdf.leaves(data), axes, "walls", step)

    def test_levels_are_overlapping_amr(self):
        for axes in (2, 3):
            self.assert_levels(saved(f"{axes}d_levels.vtkhdf"), axes, 4**axes)
            self.assert_levels(
                self.convert(saved(f"{axes}d_levels.h5"), "levels.vtkhdf", ranks=2), axes, 4**axes
            )

    def test_a_folder_of_checkpoints_becomes_one_time_series(self):
        flags = [
            "--grid",
            8,
            "--particles",
            600,
            "--steps",
            4,
            "--checkpoint-every",
            2,
            "--dt",
            0.25,
        ]
        self.succeed(
            BUILD / "bin/haloark-alpine", "landau", *flags, "--out", self.folder / "run", ranks=2
        )
        steps = vtkhdf.read(self.convert(self.folder / "run", "run.vtkhdf", ranks=3))
        self.assertEqual(list(steps)[-2:], [0.5, 1])
        image, points = vtkhdf.leaves(steps[1])
        with haloark.open(self.folder / "run/step-000004.hark") as file:
            np.testing.assert_array_equal(
                vtkhdf.arrays(image)["potential"][1], file["potential"][...].ravel("F")
            )
            np.testing.assert_array_equal(
                vtkhdf.arrays(points)["id"][0], file["electrons/position"][...]
            )
        np.testing.assert_allclose(image.GetBounds(), [0, 4 * np.pi] * 3)


if __name__ == "__main__":
    unittest.main()
