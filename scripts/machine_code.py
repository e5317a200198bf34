"""Counts instructions along the paths through a GPU kernel's machine code."""

import re
from collections import deque
from dataclasses import dataclass


@dataclass(frozen=True)
class Instruction:
    next: tuple[int, ...]  # the numbers of those that may follow
    stores_word: bool  # 16 bytes, to global memory


def from_sass(listing: str) -> list[Instruction]:
    """For one function as cuobjdump lists it. A call counts as one instruction."""
    lines = re.findall(r"/\*([0-9a-f]{4,})\*/\s+(@!?\w+ +)?([\w.]+)([^;]*);", listing)
    numbers = {int(line[0], 16): number for number, line in enumerate(lines)}
    code = []
    for number, (_, guard, operation, operands) in enumerate(lines):
        name = operation.partition(".")[0]
        following = [number + 1]
        if name in ("BRA", "EXIT", "RET", "BRX") and not guard and "," not in operands:
            following = []
        if name == "BRA":
            following.append(numbers[int(operands.replace(",", " ").split()[-1], 16)])
        if name == "BRX":
            # Its table is not in the listing. A case starts where nothing falls through.
            ends = [
                at for at, line in enumerate(lines) if line[2] in ("BRA", "BRX") and not line[1]
            ]
            following = [at + 1 for at in ends if at >= number]
        code.append(Instruction(tuple(following), name in ("ST", "STG") and ".128" in operation))
    return code


def from_gcn(listing: str) -> list[Instruction]:
    """For one function of clang's assembly."""
    labels: dict[str, int] = {}
    lines: list[list[str]] = []
    for line in listing.splitlines():
        words = line.partition(";")[0].split()
        if words and words[0].endswith(":"):
            labels[words[0][:-1]] = len(lines)
        elif words and not words[0].startswith("."):
            lines.append(words)
    code = []
    for number, (operation, *operands) in enumerate(lines):
        following = [] if operation in ("s_branch", "s_endpgm") else [number + 1]
        if operation.startswith(("s_branch", "s_cbranch")):
            following.append(labels[operands[0]])
        stores = operation in ("global_store_dwordx4", "flat_store_dwordx4")
        code.append(Instruction(tuple(following), stores))
    return code


def fewest_to_a_store(code: list[Instruction], starts: list[int]) -> int | None:
    """The shortest path from any of the starts, with both its ends."""
    waiting = deque((start, 1) for start in starts)
    seen = set()
    while waiting:
        number, length = waiting.popleft()
        if number in seen or number >= len(code):
            continue
        if code[number].stores_word:
            return length
        seen.add(number)
        waiting.extend((following, length + 1) for following in code[number].next)
    return None


def fewest_for_first_word(code: list[Instruction]) -> int | None:
    return fewest_to_a_store(code, [0])


def fewest_for_next_word(code: list[Instruction]) -> int | None:
    return fewest_to_a_store(code, [at for each in code if each.stores_word for at in each.next])
