#!/usr/bin/env python3
"""Proves the simulated device: without any one fence or staging copy, some test must fail.

It works on a copy of the sources, and exits with 1 if a removal goes unnoticed.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CALL = re.compile(r"\b(?:device_?|exec_\.device\(\))\.(?:fence|upload|download)\([^;]*\);")
# The tests cannot see these, because the platform that they link stands in their place.
PLATFORM_FOLDER = "kokkos"


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)


def first_failure(build: Path) -> str | None:
    built = run("cmake", "--build", build, "--target", "local_simulated", "mpi_simulated")
    if built.returncode != 0:
        sys.exit(built.stdout + built.stderr)
    chosen = ["-L", "simulated", "-E", "endurance", "--stop-on-failure", "--parallel", "2"]
    tests = run("timeout", "120", "ctest", "--test-dir", build, *chosen)
    if tests.returncode == 0:
        return None
    return str([*re.findall(r"\d+ - (\S+)", tests.stdout), "a test that never ends"][0])


def unnoticed_removals(source: Path, build: Path) -> int:
    original = source.read_text()
    unnoticed = 0
    for call in CALL.finditer(original):
        source.write_text(
            f"{original[: call.start()]}{{ if (false) {call[0]} }}{original[call.end() :]}"
        )
        failure = first_failure(build)
        unnoticed += failure is None
        line = original.count("\n", 0, call.start()) + 1
        verdict = f"caught by {failure}" if failure else "NOT CAUGHT"
        print(f"{source.parent.name}/{source.name}:{line}: {verdict}", flush=True)
        source.write_text(original)
    return unnoticed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="only files whose path contains this")
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "haloark"
        build = copy / "build/serial"
        os.environ["CCACHE_BASEDIR"] = str(copy)  # so that the copy reuses the original's objects
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns("build", ".git"))
        strict = os.environ.get("HALOARK_WARNINGS_AS_ERRORS", "OFF")
        configured = run(
            "cmake", "-S", copy, "--preset", "serial", f"-DHALOARK_WARNINGS_AS_ERRORS={strict}"
        )
        if configured.returncode != 0:
            sys.exit(configured.stderr)
        if failure := first_failure(build):
            sys.exit(f"{failure} fails with nothing removed")
        sources = sorted((copy / "src/haloark").glob("*/*.?pp"))
        unnoticed = sum(
            unnoticed_removals(source, build)
            for source in sources
            if source.parent.name != PLATFORM_FOLDER and only in str(source)
        )
    if unnoticed > 0:
        sys.exit(f"{unnoticed} removals went unnoticed")


if __name__ == "__main__":
    main()
