#!/usr/bin/env python3
"""Draws the diagnostics.csv of any haloark-alpine run, and fits a named problem's rate."""

import argparse
import csv
import math
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

COLUMNS = ("time", "mode_amplitude", "field_energy", "kinetic_energy")

Row = dict[str, float]


@dataclass(frozen=True)
class Theory:
    rate: float
    fit_from: float  # earlier there are transients, and later noise or saturation
    fit_to: float
    frequency: float | None = None  # of a standing wave, whose peaks are fitted


THEORIES = {
    "landau": Theory(-0.15336, 0, 12.5, frequency=1.41566),
    "two-stream": Theory(0.31824, 10, 20),
    "bump-on-tail": Theory(0.15283, 20, 35),
    "penning": None,
}


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, restval="", skipinitialspace=True)
        for column in COLUMNS:
            if column not in (rows.fieldnames or []):
                raise ValueError(f'there is no column "{column}"; columns are separated by commas')
        return [{column: float(row[column]) for column in COLUMNS} for row in rows]


def peaks_of(rows: list[Row]) -> list[Row]:
    return [
        middle
        for before, middle, after in zip(rows, rows[1:], rows[2:])
        if before["mode_amplitude"] < middle["mode_amplitude"] >= after["mode_amplitude"]
    ]


def fit(rows: list[Row], theory: Theory, axes: Axes) -> None:
    candidates = peaks_of(rows) if theory.frequency else rows
    chosen = [row for row in candidates if theory.fit_from <= row["time"] <= theory.fit_to]
    if len(chosen) < 2:
        print(f"no fit: too few points from time {theory.fit_from} to {theory.fit_to}")
        return
    times = [row["time"] for row in chosen]
    logarithms = [math.log(row["mode_amplitude"]) for row in chosen]
    rate, _ = statistics.linear_regression(times, logarithms)
    print(f"rate         {rate:8.4f}   theory {theory.rate:8.4f}")
    if theory.frequency:
        half_period, _ = statistics.linear_regression(range(len(times)), times)
        print(f"frequency    {math.pi / half_period:8.4f}   theory {theory.frequency:8.4f}")
    line = [math.exp(logarithms[0] + theory.rate * (time - times[0])) for time in times]
    axes.plot(times, line, "k--", label=f"theory: {theory.rate:.4f}; fit: {rate:.4f}")


def draw(diagnostics: Path, picture: Path, problem: str | None) -> None:
    rows = read_rows(diagnostics)
    if not rows:
        raise ValueError("there are no rows")
    figure = Figure(figsize=(7, 8), layout="tight")
    times = [row["time"] for row in rows]
    panels = [figure.add_subplot(3, 1, number) for number in (1, 2, 3)]
    for axes, column in zip(panels, COLUMNS[1:]):
        axes.plot(times, [row[column] for row in rows], label=problem or "simulation")
        axes.set(ylabel=column, yscale="linear" if column == "kinetic_energy" else "log")
    panels[-1].set(xlabel="time")
    if problem and (theory := THEORIES[problem]):
        fit(rows, theory, panels[0])
    panels[0].legend()
    figure.savefig(picture, dpi=110)
    print(f"picture      {picture}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("diagnostics", type=Path)
    parser.add_argument("picture", type=Path, help="such as run.png")
    parser.add_argument("--problem", choices=THEORIES, help="compare with its linear theory")
    arguments = parser.parse_args()
    try:
        draw(arguments.diagnostics, arguments.picture, arguments.problem)
    except OSError as error:
        sys.exit(str(error))
    except (ValueError, csv.Error) as error:
        sys.exit(f"{arguments.diagnostics}: {error}")


if __name__ == "__main__":
    main()
