#!/usr/bin/env python3
"""Draws the wake in one of haloark-wakefield's openPMD files."""

import argparse
import sys
from pathlib import Path

import h5py
import numpy as np
from matplotlib.figure import Figure


def draw(data: Path, picture: Path) -> None:
    with h5py.File(data, "r") as file:
        (iteration,) = file["data"].values()
        time = iteration.attrs["time"]
        field = iteration["meshes/E"]
        if field["x"].ndim != 2:
            raise ValueError("its meshes do not have two axes")
        wake, laser = field["x"][...], field["z"][...]
        electrons = 1 - iteration["meshes/rho"][...]
        (dx, dy), (tail, _) = field.attrs["gridSpacing"], field.attrs["gridGlobalOffset"]

    margin = 4  # the cells next to an open side lack the charge beyond it
    wake, laser, electrons = (array[margin:-margin] for array in (wake, laser, electrons))
    x = tail + (margin + 0.5 + np.arange(len(wake))) * dx
    middle = wake.shape[1] // 2
    extent = (x[0] - dx / 2, x[-1] + dx / 2, -middle * dy, (wake.shape[1] - middle) * dy)

    figure = Figure(figsize=(8, 5), layout="constrained")
    above = figure.add_subplot(3, 1, (1, 2))
    below = figure.add_subplot(3, 1, 3, sharex=above)
    place = {"extent": extent, "origin": "lower", "aspect": "auto"}
    spread = max(np.percentile(abs(electrons - 1), 99.5), 1e-12)
    image = above.imshow(electrons.T, cmap="Blues", vmin=1 - spread, vmax=1 + spread, **place)
    strength = abs(laser.T) / max(abs(laser).max(), 1e-12)
    above.imshow(strength, cmap="autumn", alpha=strength, **place)
    figure.colorbar(image, ax=above, label="electron density")
    above.set(
        ylabel=r"y, in $c / \omega_p$", title=f"The laser pulse and its wake at time {time:g}"
    )
    above.tick_params(labelbottom=False)
    below.plot(x, wake[:, middle])
    below.set(xlabel=r"x, in $c / \omega_p$", ylabel="$E_x$ on the axis")
    figure.savefig(picture, dpi=100)
    print(f"picture      {picture}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="such as DIR/openpmd/data_001280.h5")
    parser.add_argument("picture", type=Path, help="such as wake.png")
    arguments = parser.parse_args()
    try:
        draw(arguments.data, arguments.picture)
    except (OSError, KeyError, ValueError) as error:
        sys.exit(f"cannot draw {arguments.data}: {error}")


if __name__ == "__main__":
    main()
