#!/usr/bin/env python3
"""Runs clang-tidy on every source file, as a part of the first build that compiles it."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIG = ROOT / ".clang-tidy"
TIDY = "clang-tidy-22"  # older ones search system headers too, which takes most of their time
# Only these may be in no build, since each needs a library that is not always there.
OPTIONAL = re.compile(r"^benchmarks/peers/(?!peers\.)|_porting_test|adios|bp_index")


def sources_in(unit: Path) -> set[Path]:
    """A unity build's unit only includes the real sources."""
    included = re.findall(r'^#include "(.*\.cpp)"$', unit.read_text(), re.MULTILINE)
    return {Path(name).resolve() for name in included or [unit]}


def is_tidy(build: Path, entry: dict[str, str]) -> bool:
    """A unit that has passed is remembered, by its text with all that it includes, its flags,
    and the checks and version of clang-tidy."""
    words = shlex.split(entry["command"])
    expand = [*words[: words.index("-o")], "-E", "-C", "-dD", entry["file"]]
    text = subprocess.check_output(expand, cwd=entry["directory"])
    version = subprocess.check_output([TIDY, "--version"])
    key = text + entry["command"].encode() + CONFIG.read_bytes() + version
    # Expansion loses what clang-tidy also reads: macros as written, and branches for clang alone.
    names = set(re.findall(rb'^# \d+ "([^"]*)"', text, re.MULTILINE))
    files = {Path(entry["directory"], os.fsdecode(name)).resolve() for name in names}
    for file in sorted(files):
        if file.is_relative_to(ROOT) and file.is_file():
            key += file.read_bytes()
    passed = build / "tidy" / hashlib.sha256(key).hexdigest()
    if passed.exists():
        return True
    command = [TIDY, "--quiet", f"--config-file={CONFIG}", f"-p={build}", entry["file"]]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
        return False
    passed.parent.mkdir(exist_ok=True)
    passed.touch()
    return True


def require_reports_on(sources: set[Path]) -> None:
    """In a unity build a source is a header to clang-tidy, which is silent on most headers."""
    (heeded,) = re.findall(r"^HeaderFilterRegex: '(.*)'$", CONFIG.read_text(), re.MULTILINE)
    for source in sorted(sources):
        if not re.search(heeded, str(source)):
            sys.exit(f"{source.relative_to(ROOT)} is outside HeaderFilterRegex in {CONFIG.name}")


def excuse(unbuilt: set[Path]) -> None:
    for name in sorted(str(source.relative_to(ROOT)) for source in unbuilt):
        if not OPTIONAL.search(name):
            sys.exit(f"{name} is in none of the builds, so it cannot be checked")
        print(f"not checked, since its library was not found: {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", type=Path, nargs="+", metavar="BUILD_FOLDER")
    parser.add_argument("--only", default="", help="only files whose path matches this")
    arguments = parser.parse_args()

    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.cpp"]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    left = {ROOT / name for name in names if re.search(arguments.only, name)}
    require_reports_on(left)
    units: list[tuple[int, Path, dict[str, str]]] = []
    for build in arguments.builds:
        for entry in json.loads((build / "compile_commands.json").read_text()):
            sources = sources_in(Path(entry["file"]))
            if sources & left:
                units.append((len(sources), build, entry))
                left -= sources
    excuse(left)
    if not units:
        sys.exit("there is no file to check")

    # The largest go first, so that the cores finish together.
    units.sort(key=lambda unit: -unit[0])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = [pool.submit(is_tidy, build, entry) for _, build, entry in units]
    sys.exit(0 if all(run.result() for run in runs) else 1)


if __name__ == "__main__":
    main()
