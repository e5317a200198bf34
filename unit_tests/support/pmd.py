"""openPMD files, through programs other than ours."""

import contextlib
import io
import tempfile
from pathlib import Path

import numpy as np


def validator_errors(path):
    from openpmd_validator.check_h5 import check_file

    report = io.StringIO()
    with contextlib.redirect_stdout(report):
        errors, _ = check_file(str(path), verbose=False, force_extension_pic=False)
    return report.getvalue() if errors else ""


def read(path):
    """Every component and patch record as openPMD-api reads it, by our name for it."""
    import openpmd_api as api

    series = api.Series(str(path), api.Access.read_only)
    arrays = {}

    def add(prefix, records, load):
        for name, record in records.items():
            for axis, component in record.items():
                suffix = "" if axis == api.Record_Component.SCALAR else f"/{axis}"
                arrays[f"{prefix}/{name}{suffix}"] = load(component)

    for step, iteration in series.iterations.items():
        add(f"{step}/meshes", iteration.meshes, lambda component: component.load_chunk())
        for name, species in iteration.particles.items():
            prefix = f"{step}/particles/{name}"
            add(prefix, species, lambda component: component.load_chunk())
            add(f"{prefix}/patches", species.particle_patches, lambda component: component.load())
    series.flush()
    series.close()
    return {name: np.array(array) for name, array in arrays.items()}


def view(path, backend="openpmd-api"):
    from openpmd_viewer import OpenPMDTimeSeries

    if path.is_dir():  # the viewer takes the folder that a BP file is alone in
        folder = Path(tempfile.mkdtemp(dir=path.parent))
        (folder / f"series{path.suffix}").symlink_to(path)
        path = folder
    return OpenPMDTimeSeries(str(path), backend=backend, check_all_files=True)


def dataset(dtype, extent):
    import openpmd_api as api

    return api.Dataset(np.dtype(dtype), extent)
