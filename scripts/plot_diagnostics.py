#!/usr/bin/env python3
"""Fits the damping in a Landau run's diagnostics.csv, and draws it beside linear theory."""

import argparse
import csv
import math
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

THEORY_RATE = -0.15336
THEORY_FREQUENCY = 1.41566
FIT_END = 12.5  # later peaks sink into the particles' noise


@dataclass(frozen=True)
class Sample:
    time: float
    amplitude: float


def read_samples(path: Path) -> list[Sample]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, restval="", skipinitialspace=True)
        for column in ("time", "mode_amplitude"):
            if column not in (rows.fieldnames or []):
                raise ValueError(f'there is no column "{column}"; columns are separated by commas')
        return [Sample(float(row["time"]), float(row["mode_amplitude"])) for row in rows]


def peaks_of(samples: list[Sample]) -> list[Sample]:
    return [
        middle
        for before, middle, after in zip(samples, samples[1:], samples[2:])
        if before.amplitude < middle.amplitude >= after.amplitude and middle.time < FIT_END
    ]


def draw(samples: list[Sample], peaks: list[Sample], rate: float, path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="tight")
    axes = figure.subplots()
    times = [sample.time for sample in samples]
    axes.semilogy(times, [sample.amplitude for sample in samples], label="simulation")
    axes.plot([p.time for p in peaks], [p.amplitude for p in peaks], "o", label=f"fit: {rate:.4f}")
    first = peaks[0]
    theory = [first.amplitude * math.exp(THEORY_RATE * (time - first.time)) for time in times]
    axes.plot(times, theory, "k--", label=f"theory: {THEORY_RATE:.4f}")
    axes.set(xlabel="time", ylabel="amplitude of the field's mode", title="Landau damping")
    axes.legend()
    figure.savefig(path, dpi=110)


def report(diagnostics: Path, picture: Path) -> None:
    samples = read_samples(diagnostics)
    peaks = peaks_of(samples)
    if len(peaks) < 2:
        raise ValueError(f"a fit needs two peaks, and there are {len(peaks)}; run more steps")
    times = [peak.time for peak in peaks]
    rate, _ = statistics.linear_regression(times, [math.log(peak.amplitude) for peak in peaks])
    half_period, _ = statistics.linear_regression(range(len(times)), times)
    print(f"damping rate {rate:8.4f}   theory {THEORY_RATE:8.4f}")
    print(f"frequency    {math.pi / half_period:8.4f}   theory {THEORY_FREQUENCY:8.4f}")
    draw(samples, peaks, rate, picture)
    print(f"picture      {picture}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("diagnostics", type=Path)
    parser.add_argument("picture", type=Path, help="such as landau.png")
    arguments = parser.parse_args()
    try:
        report(arguments.diagnostics, arguments.picture)
    except OSError as error:
        sys.exit(str(error))
    except (ValueError, csv.Error) as error:
        sys.exit(f"{arguments.diagnostics}: {error}")


if __name__ == "__main__":
    main()
