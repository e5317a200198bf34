#!/usr/bin/env python3
"""Runs clang-tidy on every source file, as a part of the first build that compiles it."""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def sources_in(unit: Path) -> set[Path]:
    """A unity build's unit only includes the real sources."""
    included = re.findall(r'^#include "(.*\.cpp)"$', unit.read_text(), re.MULTILINE)
    return {Path(name).resolve() for name in included or [unit]}


def is_tidy(build: Path, unit: Path) -> bool:
    command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT}/.clang-tidy", f"-p={build}", unit]
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", type=Path, nargs="+", metavar="BUILD_FOLDER")
    parser.add_argument("--only", default="", help="only files whose path matches this")
    arguments = parser.parse_args()

    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.cpp"]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    left = {ROOT / name for name in names if re.search(arguments.only, name)}
    units: list[tuple[int, Path, Path]] = []
    for build in arguments.builds:
        for entry in json.loads((build / "compile_commands.json").read_text()):
            sources = sources_in(Path(entry["file"]))
            if sources & left:
                units.append((len(sources), build, Path(entry["file"])))
                left -= sources
    for source in sorted(left):
        print(f"not checked, since its library was not found: {source.relative_to(ROOT)}")

    # The largest go first, so that the cores finish together.
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = [pool.submit(is_tidy, build, unit) for _, build, unit in sorted(units, reverse=True)]
    sys.exit(0 if all(run.result() for run in runs) else 1)


if __name__ == "__main__":
    main()
