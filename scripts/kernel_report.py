#!/usr/bin/env python3
"""Reports the registers, scratch and instructions of haloark's GPU kernels, as Markdown.

Each folder is a CUDA or HIP build that CMake has configured for Ninja. One file is compiled, and
no GPU is needed. Counting CUDA's instructions needs cuobjdump and nvdisasm on PATH.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from machine_code import Instruction, copy_loops, from_gcn, from_sass

SOURCE = "haloark/kokkos/detail/runtime.cpp"
COPY_KERNEL = "Copy"
KINDS = ("contiguous", "listed", "strided")
MOST_A_WORD = 40
METHOD = """\
Scratch is the bytes of stack that a thread takes, spills included. Spills are bytes stored on CUDA,
and vector registers on HIP. Registers on HIP are vector registers. Where Kokkos compiles a functor
for several ways to launch it, each figure is the worst of them.

Instructions are counted in the machine code, not in a run. The last columns give CUDA's
instructions for one word of each kind of copy, in its worst loop: all that the loop has, and a
share of the shortest path to it, for a thread that takes 8 words. A loop counts only if it has 4
loads in flight."""


@dataclass(frozen=True)
class Kernel:
    symbol: str
    target: str
    registers: int
    scratch: int
    spills: int
    code: list[Instruction]


def output_of(command: list[str], folder: Path | None = None) -> str:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
    return result.stdout + result.stderr


def compile_command(build: Path) -> list[str]:
    """The command for the kernels' file, without its outputs."""
    if not (build / "compile_commands.json").exists() or not (build / "build.ninja").exists():
        sys.exit(f"{build} lacks compile_commands.json or build.ninja; configure it from a preset")
    for entry in json.loads((build / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        if str(unit).endswith(SOURCE) or (unit.is_file() and f'{SOURCE}"' in unit.read_text()):
            words = shlex.split(entry["command"])
            # Only Ninja knows of the launcher by which Kokkos sends a file to nvcc.
            asked = ["ninja", "-t", "commands", "-s", words[words.index("-o") + 1]]
            words = shlex.split(output_of(asked, build))
            outputs = {at + 1 for at, word in enumerate(words) if word in ("-o", "-MT", "-MF")}
            return [
                word
                for at, word in enumerate(words)
                if not outputs & {at, at + 1} and word != "-MD"
            ]
    sys.exit(f"{build} does not compile {SOURCE}")


def number_in(text: str, pattern: str) -> int:
    """The greatest. A figure that is missing must not read as zero."""
    numbers = re.findall(pattern, text)
    if not numbers:
        sys.exit(f"the compiler's report has nothing like '{pattern}':\n{text}")
    return max(map(int, numbers))


def cuda_kernels(report: str, listing: str) -> list[Kernel]:
    """From what ptxas and cuobjdump print."""
    bodies = {}
    for part in listing.split("code for ")[1:]:
        for body in part.split("Function : ")[1:]:
            bodies[body.split()[0], part.split()[0]] = body
    kernels = []
    for text in report.split("Compiling entry function ")[1:]:
        symbol, target = re.findall(r"'([^']*)'", text)[:2]
        registers = number_in(text, r"Used (\d+) registers")
        scratch = number_in(text, r"(\d+) bytes (?:stack frame|cumulative stack size)")
        spills = number_in(text, r"(\d+) bytes spill stores")
        code = from_sass(bodies[symbol, target]) if listing else []
        kernels.append(Kernel(symbol, target, registers, scratch, spills, code))
    return kernels


def hip_kernels(assembly: str) -> list[Kernel]:
    kernels = []
    target = "".join(re.findall(r"\.amdgcn_target \S*?(gfx\w+)", assembly)[:1])
    for text in re.split(r"^  - ", assembly.partition("amdhsa.kernels:")[2], flags=re.M)[1:]:
        for symbol in re.findall(r"\.symbol: +(\S+)\.kd", text):
            registers = number_in(text, r"\.vgpr_count: +(\d+)")
            scratch = number_in(text, r"\.private_segment_fixed_size: +(\d+)")
            spills = number_in(text, r"\.vgpr_spill_count: +(\d+)")
            body = assembly.partition(f"\n{symbol}:")[2].partition("\t.section")[0]
            kernels.append(Kernel(symbol, target, registers, scratch, spills, from_gcn(body)))
    return kernels


def kernels_of(build: Path) -> list[Kernel]:
    command = compile_command(build)
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "kernels.o"
        command += ["-o", str(output)]
        if any(word.startswith("--offload-arch=") for word in command):
            output_of([*command, "--cuda-device-only", "-S"], build)
            return hip_kernels(output.read_text())
        if not any(re.match(r"-arch=sm_", word) for word in command):
            sys.exit(f"{build} is not a build for nvcc or HIP")
        report = output_of([*command, "-Xptxas=-v"], build)
        if shutil.which("cuobjdump") and shutil.which("nvdisasm"):
            return cuda_kernels(report, output_of(["cuobjdump", "-sass", str(output)]))
        print("CUDA's instructions are not counted: no cuobjdump or nvdisasm", file=sys.stderr)
        return cuda_kernels(report, "")


def functor_in(name: str) -> str | None:
    """The first of our types in a demangled name. Kokkos' own kernels have none."""
    name = name.replace("(anonymous namespace)::", "")
    found = re.search(r"haloark::[\w:]+", name)
    if found is None:
        return None
    end, depth = found.end(), 0
    while depth > 0 or name[end : end + 1] == "<":
        depth += {"<": 1, ">": -1}.get(name[end], 0)
        end += 1
    return re.sub(r"haloark::(detail::)?| (?=>)", "", name[found.start() : end])


def by_functor(kernels: list[Kernel]) -> dict[tuple[str, str], list[Kernel]]:
    groups: dict[tuple[str, str], list[Kernel]] = {}
    for kernel in kernels:
        name = output_of(["c++filt", "--no-recurse-limit", kernel.symbol])
        if functor := functor_in(name):
            groups.setdefault((kernel.target, functor), []).append(kernel)
        elif "haloark" in name:
            sys.exit(f"c++filt cannot read {kernel.symbol}")
    return groups


def per_word(functor: str, variants: list[Kernel], kind: str) -> list[int]:
    copies = variants if functor.startswith(COPY_KERNEL) else []
    return [loop.per_word for each in copies for loop in copy_loops(each.code) if loop.kind == kind]


def too_slow(groups: dict[tuple[str, str], list[Kernel]]) -> list[str]:
    """A kind that has no loop has lost its loads in flight."""
    return [
        f"{functor}, {kind}"
        for (target, functor), variants in sorted(groups.items())
        if functor.startswith(COPY_KERNEL) and target.startswith("sm_") and variants[0].code
        for kind in KINDS
        if max(per_word(functor, variants, kind), default=MOST_A_WORD + 1) > MOST_A_WORD
    ]


def row_of(target: str, functor: str, variants: list[Kernel]) -> str:
    counted = [each.code for each in variants if each.code]

    figures = [
        [each.registers for each in variants],
        [each.scratch for each in variants],
        [each.spills for each in variants],
        [len(code) for code in counted],
        *(per_word(functor, variants, kind) for kind in KINDS),
    ]
    worst = [str(max(each, default="")) for each in figures]
    return f"| {' | '.join([f'`{functor}`', target, *worst])} |"


def with_scratch(groups: dict[tuple[str, str], list[Kernel]], allowed: int = 0) -> list[str]:
    return [
        f"{functor} on {target}"
        for (target, functor), variants in sorted(groups.items())
        if any(each.scratch > allowed or each.spills > 0 for each in variants)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", type=Path, nargs="+", metavar="BUILD")
    parser.add_argument(
        "--check", action="store_true", help="fail on scratch, spills or a slow copy"
    )
    parser.add_argument(
        "--allow",
        type=int,
        default=0,
        metavar="BYTES",
        help="scratch that passes the check; on CUDA the abort in Kokkos' own scan takes 8",
    )
    arguments = parser.parse_args()

    groups: dict[tuple[str, str], list[Kernel]] = {}
    for build in arguments.builds:
        found = by_functor(kernels_of(build))
        if not found:
            sys.exit(f"{build} has none of haloark's kernels")
        for key, variants in found.items():
            groups.setdefault(key, []).extend(variants)

    print(f"| kernel | GPU | registers | scratch | spills | instructions | {' | '.join(KINDS)} |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    for (target, functor), variants in sorted(groups.items()):
        print(row_of(target, functor, variants))
    print(f"\n{METHOD}", flush=True)
    if arguments.check and (faulty := with_scratch(groups, arguments.allow)):
        sys.exit("These use scratch or spill:\n" + "\n".join(faulty))
    if arguments.check and (faulty := too_slow(groups)):
        sys.exit(f"These take over {MOST_A_WORD} instructions a word:\n" + "\n".join(faulty))


if __name__ == "__main__":
    main()
