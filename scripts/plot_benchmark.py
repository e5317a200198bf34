#!/usr/bin/env python3
"""Draws what `haloark-bench --csv` prints: each library's time over the floor's, or AMReX's."""

import argparse
import csv
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib import rcParams
from matplotlib.figure import Figure

MARKERS = {"haloark": "o", "ippl": "s", "cabana": "^", "petsc": "D", "subarrays": "x"}


def read_ratios(table: Path) -> dict[str, dict[str, float]]:
    """By case and contender, for the cases that have a floor or AMReX."""
    seconds: dict[str, dict[str, float]] = defaultdict(dict)
    with table.open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file, restval=""):
            seconds[row["case"]][row["contender"]] = float(row["median_seconds"])
    ratios = {}
    for case, times in seconds.items():
        if reference := times.get("floor") or times.get("amrex"):
            label = case if times.get("floor") else f"{case}, over AMReX"
            ratios[label] = {contender: time / reference for contender, time in times.items()}
        else:
            print(f"leaving out {case}, which has neither a floor nor AMReX", file=sys.stderr)
    return ratios


def draw(ratios: dict[str, dict[str, float]], picture: Path) -> None:
    if not ratios:
        raise ValueError("no case has a floor or AMReX")
    figure = Figure(figsize=(7, 1.2 + 0.18 * len(ratios)), layout="tight")
    axes = figure.add_subplot(xscale="log", xlabel="time over the floor's; left is faster")
    for contender, marker in MARKERS.items():
        rows = {row: own[contender] for row, own in enumerate(ratios.values()) if contender in own}
        if rows:
            axes.plot(list(rows.values()), list(rows), marker, markersize=5, label=contender)
    if not axes.lines:
        raise ValueError(f"it has none of {', '.join(MARKERS)}")
    axes.axvline(1, color="black", linewidth=1)
    axes.set_yticks(range(len(ratios)), list(ratios), fontsize=8)
    axes.set_ylim(len(ratios), -1)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(axis="y", alpha=0.3)
    axes.legend(loc="lower right")
    rcParams["svg.fonttype"] = "none"
    figure.savefig(picture, format=picture.suffix[1:] or "svg")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("picture", type=Path, help="such as bench.svg")
    arguments = parser.parse_args()
    try:
        draw(read_ratios(arguments.table), arguments.picture)
    except OSError as error:
        sys.exit(str(error))
    except KeyError as error:
        sys.exit(f"{arguments.table} has no column {error}")
    except (ValueError, csv.Error) as error:
        sys.exit(f"{arguments.table}: {error}")


if __name__ == "__main__":
    main()
