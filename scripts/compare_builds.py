#!/usr/bin/env python3
"""Compares two builds' haloark-bench on chosen cases, closely enough for small differences.

A program's speed flips from launch to launch. So this takes each build's best of several
interleaved launches, and holds A against itself in the same way to show the noise.
"""

import argparse
import csv
import math
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# In full, since callgrind obeys only one of two options that have the same wildcard.
COUNTED = "bench::counted_run(bench::Contender const&)"

Figures = dict[str, float]  # by case


class Failure(Exception):
    """Ends the script with a message."""


@dataclass
class Bench:
    """How to launch one build's benchmark."""

    launcher: list[str]
    ranks: int
    command: list[str]


@cache
def say_once(note: str) -> None:
    print(note, file=sys.stderr)


def output_of(command: list[str]) -> str:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode != 0:
        raise Failure(f"{shlex.join(command)} failed:\n{result.stderr.strip()}")
    for note in re.findall(r"^haloark-bench: .*", result.stderr, re.MULTILINE):
        say_once(note)
    return result.stdout


def find_bench(build: Path, arguments: argparse.Namespace) -> Bench:
    program = str(build.absolute() / "bin/haloark-bench")
    if not shutil.which(program):
        raise Failure(f"{build} is not a build: it has no bin/haloark-bench")
    flags = output_of([*arguments.mpiexec, "-n", "1", program, "--help"])
    command = [program, "--filter", arguments.filter]
    # A build without these flags is slower to compare, but its figures are as good.
    if "--contenders" in flags:
        command += ["--contenders", arguments.contender]
    if arguments.quick and "--quick" in flags:
        command.append("--quick")
    if arguments.instructions and "--callgrind" not in flags:
        raise Failure(f"{program} has no --callgrind, which --instructions needs")
    return Bench(arguments.mpiexec, arguments.ranks, command)


def microseconds(bench: Bench, contender: str) -> Figures:
    table = output_of([*bench.launcher, "-n", str(bench.ranks), *bench.command, "--csv"])
    try:
        rows = [row for row in csv.DictReader(table.splitlines()) if row["contender"] == contender]
        return {row["case"]: 1e6 * float(row["median_seconds"]) for row in rows}
    except (KeyError, TypeError, ValueError):
        raise Failure(f"{bench.command[0]} printed no table of times:\n{table}") from None


def instructions(bench: Bench, contender: str) -> Figures:
    """Those of rank 0 in one warm run. The others run at full speed, so it seldom waits."""
    command = [*bench.command, "--callgrind"]
    with tempfile.TemporaryDirectory() as folder:
        callgrind = [
            shutil.which("valgrind") or "valgrind",  # a launcher may change PATH
            "--quiet",
            "--tool=callgrind",
            f"--callgrind-out-file={folder}/dump",
            f"--toggle-collect={COUNTED}",
            f"--dump-after={COUNTED}",
        ]
        others = [":", "-n", str(bench.ranks - 1), *command] if bench.ranks > 1 else []
        table = output_of([*bench.launcher, "-n", "1", *callgrind, *command, *others])
        least: Figures = {}
        for number, row in enumerate(csv.DictReader(table.splitlines()), start=1):
            dump = Path(folder, f"dump.{number}")
            total = dump.exists() and re.search(r"^totals: (\d+)", dump.read_text(), re.MULTILINE)
            if not total:
                raise Failure(f"callgrind counted nothing in {command[0]}; is it stripped?")
            if row["contender"] == contender:
                least[row["case"]] = min(int(total[1]), least.get(row["case"], math.inf))
        return least


def best_figures(sides: list[Bench], arguments: argparse.Namespace) -> list[Figures]:
    measure = instructions if arguments.instructions else microseconds
    best: list[Figures] = [{} for _ in sides]
    for launch in range(arguments.launches or (1 if arguments.instructions else 15)):
        # The order turns, so that no side always follows the same one.
        for turn in range(len(sides)):
            side = (launch + turn) % len(sides)
            for case, figure in measure(sides[side], arguments.contender).items():
                best[side][case] = min(figure, best[side].get(case, math.inf))
    return best


def print_table(a: Figures, b: Figures, a_again: Figures, counts: bool) -> None:
    shared = [case for case in a if case in b]
    if not shared:
        raise Failure("the builds have no chosen case in common with that contender")
    for case in sorted(a.keys() ^ b.keys()):
        print(f"only {'A' if case in a else 'B'} has {case}", file=sys.stderr)
    unit, digits = ("instructions", 0) if counts else ("microseconds", 3)
    print(f"{'case':18} {'A, ' + unit:>16} {'B, ' + unit:>16} {'B / A':>7} {'A / A':>7}")
    for case in shared:
        print(
            f"{case:18} {a[case]:16.{digits}f} {b[case]:16.{digits}f}"
            f" {b[case] / a[case]:7.3f} {a_again[case] / a[case]:7.3f}"
        )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("a", type=Path, metavar="BUILD_A")
    add("b", type=Path, metavar="BUILD_B")
    add("--filter", required=True, metavar="REGEX", help="the cases whose name contains a match")
    add("--contender", default="haloark", metavar="NAME", help="haloark by default")
    add("--instructions", action="store_true", help="count instructions with callgrind")
    add("--launches", type=positive, metavar="N", help="of each side: 15, or 1 for instructions")
    add("--quick", action="store_true", help="take fewer samples in each launch")
    add("--ranks", type=positive, default=2, metavar="N", help="2 by default")
    add("--mpiexec", type=shlex.split, default="mpiexec", metavar="COMMAND", help="with any flags")
    arguments = parser.parse_args()
    if not arguments.mpiexec or not shutil.which(arguments.mpiexec[0]):
        parser.error(f"--mpiexec {shlex.join(arguments.mpiexec)!r} is not a program")
    if arguments.instructions and not shutil.which("valgrind"):
        parser.error("--instructions needs valgrind")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    try:
        a, b = (find_bench(build, arguments) for build in (arguments.a, arguments.b))
        of_a, of_b, of_a_again = best_figures([a, b, a], arguments)
        print_table(of_a, of_b, of_a_again, arguments.instructions)
    except (Failure, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
