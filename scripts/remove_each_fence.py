#!/usr/bin/env python3
"""Proves the simulated device: without any one fence or staging copy, some test must fail.

It builds a copy of the sources once, with a switch on each call. A test catches a removal if it
reaches the call and fails, twice, and passes with the call in place. A test that only counts
fences or copies catches nothing. Nor does one that runs out of time, which may just be slow.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from fence_sites import SWITCH, SWITCH_HEADER, Site, SourceError, find_sites, with_switches

ROOT = Path(__file__).resolve().parent.parent
LIBRARY = "src/haloark"
FILTER = "--gtest_filter="
# GoogleTest quotes the expression that failed, and these are the counts in support::Costs.
COUNT = re.compile(r"\.(fences|\w*(upload|download|pageable|pinned)\w*)\b")


class BrokenTestError(Exception):
    """A test fails with nothing removed."""


@dataclass(frozen=True)
class Run:
    """One of ctest's tests, with a GoogleTest filter."""

    name: str
    command: list[str]
    environment: dict[str, str]
    ranks: int = 1
    filter: str = "*"

    def only(self, test: str) -> "Run":
        return replace(self, filter=test)

    def without(self, test: str) -> "Run":
        return replace(self, filter=self.filter + (":" if "-" in self.filter else "-") + test)


@dataclass(frozen=True)
class Outcome:
    status: int | None  # None if it ran out of time
    reached: bool
    output: str

    @property
    def last_test(self) -> str:
        return str(["", *re.findall(r"^\[ RUN +\] (\S+)", self.output, re.M)][-1])

    @property
    def miscounted(self) -> bool:
        return bool(COUNT.search(self.output))

    @property
    def noticed(self) -> bool:
        return self.status not in (0, None) and self.reached and not self.miscounted


def attempt(run: Run, site: Site | None, seconds: float) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        mark, log = Path(folder) / "mark", Path(folder) / "log"
        # Stopping at the first failure saves time, and keeps the other ranks from waiting for ever.
        environment = {**os.environ, **run.environment, "GTEST_BREAK_ON_FAILURE": "1"}
        environment |= {"GTEST_BRIEF": "0", "GTEST_COLOR": "no", "TMPDIR": folder}
        environment["HALOARK_REMOVED_SITE"] = site.key if site else ""
        environment["HALOARK_REMOVAL_MARK"] = str(mark)
        command = [*run.command, FILTER + run.filter]
        with log.open("w") as file:
            process = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            status = None
            process.terminate()  # unlike a kill, this lets mpiexec end its ranks
            process.wait()
        return Outcome(status, mark.exists(), log.read_text(errors="replace"))


def is_confirmed(run: Run, site: Site, seconds: float) -> bool:
    if not attempt(run, site, seconds).noticed:
        return False
    control = attempt(run, None, seconds)
    if control.status not in (0, None):
        raise BrokenTestError(f"{control.output}\n{run.name} fails with nothing removed")
    return control.status == 0


def catcher_in(run: Run, site: Site, seconds: float) -> str | None:
    """The GoogleTest test that catches the removal."""
    outcome = attempt(run, site, seconds)
    while outcome.miscounted and outcome.last_test not in ["", *re.split("[-:]", run.filter)]:
        run = run.without(outcome.last_test)
        outcome = attempt(run, site, seconds)
    if outcome.status is None:
        print(f"{site}: {run.name} ran out of time, which proves nothing", flush=True)
    elif outcome.status != 0 and not outcome.reached:
        print(f"{site}: {run.name} failed before it reached the call", flush=True)
    if not outcome.noticed:
        return None
    # The one test is quicker, but it may need what the tests before it left behind.
    test = outcome.last_test
    candidates = [run.only(test), run] if test else []
    return test if any(is_confirmed(each, site, seconds) for each in candidates) else None


def unnoticed_among(sites: list[Site], runs: list[Run], seconds: float) -> list[Site]:
    catches: Counter[tuple[str, str]] = Counter()
    unnoticed = []
    for site in sites:
        folder = site.path.partition("/")[0]
        # First what caught this folder's others. Two ranks are the fewest that send messages.
        for run in sorted(runs, key=lambda run: (-catches[folder, run.name], run.ranks != 2)):
            if test := catcher_in(run, site, seconds):
                print(f"{site}: caught by {test} in {run.name}", flush=True)
                catches[folder, run.name] += 1
                break
        else:
            print(f"{site}: NOT CAUGHT", flush=True)
            unnoticed.append(site)
    return unnoticed


def output_of(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False, cwd=ROOT)
    if result.returncode != 0:
        sys.exit(result.stdout + result.stderr)
    return result.stdout


def copy_with_switches(copy: Path, sites: list[Site]) -> None:
    """It writes only what has changed, so that a second run builds little."""
    listing = output_of("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    names = [name for name in listing.split("\0") if (ROOT / name).is_file()]
    files = {name: (ROOT / name).read_bytes() for name in names}
    files[f"{LIBRARY}/{SWITCH_HEADER.removeprefix('haloark/')}"] = SWITCH.encode()
    for path in {site.path for site in sites}:
        text = (ROOT / LIBRARY / path).read_text()
        own = [site for site in sites if site.path == path]
        files[f"{LIBRARY}/{path}"] = with_switches(text, own).encode()
    for name, content in files.items():
        target = copy / name
        if not target.exists() or target.read_bytes() != content:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)


def build_runs(copy: Path, jobs: int) -> list[Run]:
    build = copy / "build/serial"
    output_of("cmake", "-S", copy, "--preset", "serial", "-DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG")
    targets = ["local_simulated", "mpi_simulated"]
    output_of("cmake", "--build", build, "--parallel", str(jobs), "--target", *targets)
    chosen = ["--label-regex", "simulated", "--exclude-regex", "endurance"]
    listing = output_of("ctest", "--test-dir", build, "--show-only=json-v1", *chosen)
    runs = []
    for test in json.loads(listing)["tests"]:
        properties = {each["name"]: each["value"] for each in test["properties"]}
        environment = dict(each.split("=", 1) for each in properties["ENVIRONMENT"] if each)
        command = [word for word in test["command"] if not word.startswith(FILTER)]
        filters = [word.removeprefix(FILTER) for word in test["command"] if word not in command]
        ranks = properties.get("PROCESSORS", 1)
        runs.append(Run(test["name"], command, environment, ranks, *filters[-1:]))
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="only sites whose FILE:LINE match this")
    parser.add_argument("--list", action="store_true", help="name the sites, and stop")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/fences", help="for the copy")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seconds", type=float, default=120, help="the limit for one run")
    arguments = parser.parse_args()

    sites = find_sites(ROOT / LIBRARY)
    chosen = [site for site in sites if re.search(arguments.only, str(site))]
    if not chosen:
        sys.exit(f"no site matches {arguments.only}")
    if arguments.list:
        print(*chosen, sep="\n")
        return
    copy = arguments.folder.resolve()
    if ROOT.is_relative_to(copy):
        sys.exit("--folder must not hold the sources themselves")
    copy_with_switches(copy, sites)
    runs = build_runs(copy, arguments.jobs)
    if not runs:
        sys.exit("no test has the label simulated")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # these tests crash on purpose
    if unnoticed := unnoticed_among(chosen, runs, arguments.seconds):
        sys.exit(f"{len(unnoticed)} of {len(chosen)} removals went unnoticed")
    print(f"all {len(chosen)} removals were caught")


if __name__ == "__main__":
    try:
        main()
    except (SourceError, BrokenTestError) as error:
        sys.exit(str(error))
