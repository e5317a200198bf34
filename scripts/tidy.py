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


def sources_in(unit: Path) -> set[Path]:
    """A unity build's unit only includes the real sources."""
    included = re.findall(r'^#include "(.*\.cpp)"$', unit.read_text(), re.MULTILINE)
    return {Path(name).resolve() for name in included or [unit]}


def is_tidy(build: Path, entry: dict[str, str]) -> bool:
    """A unit that has passed is remembered, by its text with all that it includes."""
    words = shlex.split(entry["command"])
    expand = [*words[: words.index("-o")], "-E", "-C", "-dD", entry["file"]]
    text = subprocess.check_output(expand, cwd=entry["directory"])
    passed = build / "tidy" / hashlib.sha256(text + CONFIG.read_bytes()).hexdigest()
    if passed.exists():
        return True
    command = ["clang-tidy-19", "--quiet", f"--config-file={CONFIG}", f"-p={build}", entry["file"]]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
        return False
    passed.parent.mkdir(exist_ok=True)
    passed.touch()
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", type=Path, nargs="+", metavar="BUILD_FOLDER")
    parser.add_argument("--only", default="", help="only files whose path matches this")
    arguments = parser.parse_args()

    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.cpp"]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    left = {ROOT / name for name in names if re.search(arguments.only, name)}
    units: list[tuple[int, Path, dict[str, str]]] = []
    for build in arguments.builds:
        for entry in json.loads((build / "compile_commands.json").read_text()):
            sources = sources_in(Path(entry["file"]))
            if sources & left:
                units.append((len(sources), build, entry))
                left -= sources
    for source in sorted(left):
        print(f"not checked, since its library was not found: {source.relative_to(ROOT)}")

    # The largest go first, so that the cores finish together.
    units.sort(key=lambda unit: -unit[0])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = [pool.submit(is_tidy, build, entry) for _, build, entry in units]
    sys.exit(0 if all(run.result() for run in runs) else 1)


if __name__ == "__main__":
    main()
