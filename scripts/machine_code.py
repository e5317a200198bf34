"""Counts instructions along the paths through a GPU kernel's machine code."""

import re
from collections import deque
from dataclasses import dataclass

# As in a large launch of the copy kernel: a thread takes 8 words, 4 in each turn of its loop.
WORDS_A_TURN = 4
TURNS = 2


@dataclass(frozen=True)
class Instruction:
    next: tuple[int, ...]  # the numbers of those that may follow
    loads: bool = False  # from global memory
    stores: bool = False
    divides: bool = False  # by the high half of a product


@dataclass(frozen=True)
class CopyLoop:
    kind: str  # contiguous, listed or strided
    per_word: int  # instructions, with a share of those that lead to the loop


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
        divides = operation.startswith("IMAD.HI")
        code.append(
            Instruction(tuple(following), name in ("LD", "LDG"), name in ("ST", "STG"), divides)
        )
    return code


def from_gcn(listing: str) -> list[Instruction]:
    """For one function of clang's assembly. Its loops are scattered, so it only gets a length."""
    lines = [line.partition(";")[0].split() for line in listing.splitlines()]
    return [Instruction(()) for words in lines if words and not re.match(r"\.|.*:$", words[0])]


def shortest_path(code: list[Instruction], goal: int) -> int | None:
    """The fewest instructions that come before the goal."""
    waiting = deque([(0, 0)])
    seen = set()
    while waiting:
        number, length = waiting.popleft()
        if number == goal:
            return length
        if number not in seen and number < len(code):
            seen.add(number)
            waiting.extend((following, length + 1) for following in code[number].next)
    return None


def copy_loops(code: list[Instruction]) -> list[CopyLoop]:
    """The inner loops that store a turn's words, and only after all their loads."""
    ranges = [(to, at) for at, each in enumerate(code) for to in each.next if to <= at]
    loops = []
    for first, last in ranges:
        body = code[first : last + 1]
        loads = [at for at, each in enumerate(body) if each.loads]
        stores = [at for at, each in enumerate(body) if each.stores]
        is_inner = all(other == (first, last) for other in ranges if first <= other[1] <= last)
        before = shortest_path(code, first) if is_inner else None
        if before is None or len(stores) != WORDS_A_TURN or len(loads) < WORDS_A_TURN:
            continue
        if loads[-1] > stores[0]:
            continue
        kind = "strided" if len(loads) == len(stores) else "listed"
        per_word = -(-(before + TURNS * len(body)) // (TURNS * WORDS_A_TURN))
        loops.append(CopyLoop(kind if any(i.divides for i in body) else "contiguous", per_word))
    return loops
