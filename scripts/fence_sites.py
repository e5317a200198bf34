"""Finds the library's fences and staging copies, and gives each a switch."""

import re
from dataclasses import dataclass
from pathlib import Path

KINDS = ("fence", "upload", "download")
SEAM = "device/detail/executor.hpp"
NOT_CODE = re.compile(r"//[^\n]*|/\*.*?\*/|\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\])'", re.S)
# What comes before a call that is a statement by itself, such as `if (busy) exec_.executor().`.
STATEMENT = re.compile(r"(?:[;{})]|\belse\b)\s*((?:\w+(?:\(\))?\s*(?:\.|->)\s*)*)\Z")
FUNCTION = re.compile(r"\bvoid\s+(?:[\w<>]+::)*(\w+)\s*\(")

SWITCH_HEADER = "haloark/core/removal.hpp"
SWITCH = """#pragma once
#include <cstdio>
#include <cstdlib>
#include <cstring>

// Leaves a mark, so that a failure before the site is reached is not taken for a catch.
inline bool haloark_is_removed(const char* site) {
  static const char* const removed = std::getenv("HALOARK_REMOVED_SITE");
  if (removed == nullptr || std::strcmp(removed, site) != 0) return false;
  static const int mark = std::fclose(std::fopen(std::getenv("HALOARK_REMOVAL_MARK"), "w"));
  return mark == 0;
}
"""


class SourceError(Exception):
    """The sources have changed so that the search no longer finds every call."""


@dataclass(frozen=True)
class Site:
    path: str  # within src/haloark
    line: int
    call: str
    start: int
    end: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line} {self.call}"

    @property
    def key(self) -> str:
        return f"{self.path}@{self.start}"


def code_of(text: str) -> str:
    """Blanks the comments and literals, and moves nothing."""
    return NOT_CODE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)


def end_of_call(code: str, start: int) -> int | None:
    """Where the arguments after `start` end, if they end the statement."""
    if not re.match(r"\s*\(", code[start:]):
        return None
    depth = 0
    for bracket in re.finditer(r"[()]", code[start:]):
        depth += 1 if bracket[0] == "(" else -1
        if depth == 0:
            end = start + bracket.end()
            return end if re.match(r"\s*;", code[end:]) else None
    return None


def is_no_site(code: str, word: re.Match[str]) -> bool:
    """A label, a declaration, or the seam as it hands the same call to its back end."""
    before = code[: word.start()]
    if re.search(r"(\bLabel::|\benum class Label\b[^}]*)\Z", before):
        return True
    functions = [found for found in FUNCTION.finditer(code) if found.start(1) <= word.start()]
    if not functions or functions[-1][1] != word[0]:
        return False
    return functions[-1].start(1) == word.start() or before.endswith("runtime_.")


def sites_in(path: str, text: str, calls: list[str]) -> list[Site]:
    code = code_of(text)
    sites = []
    for word in re.finditer(rf"\b({'|'.join(calls)})\b", code):
        if is_no_site(code, word):
            continue
        line = code.count("\n", 0, word.start()) + 1
        statement = STATEMENT.search(code, 0, word.start())
        end = end_of_call(code, word.end())
        if statement is None or end is None:
            raise SourceError(f"{path}:{line}: make this {word[0]} a statement of its own")
        sites.append(Site(path, line, word[0], statement.start(1), end))
    return sites


def find_sites(library: Path) -> list[Site]:
    """The simulated tests do not link what uses Kokkos, so that is left out."""
    seam = code_of((library / SEAM).read_text())
    calls = re.findall(rf"\bvirtual [^;(]*?\b(\w*(?:{'|'.join(KINDS)})\w*)\(", seam)
    sites = []
    for source in sorted(library.rglob("*.[ch]pp")) if calls else []:
        path, text = source.relative_to(library).as_posix(), source.read_text()
        if not path.startswith("kokkos/") and "#include <Kokkos" not in text:
            sites += sites_in(path, text, calls)
    for kind in KINDS:
        if not any(kind in site.call for site in sites):
            raise SourceError(f"no {kind} was found; has the call in {SEAM} been renamed?")
    return sites


def with_switches(text: str, sites: list[Site]) -> str:
    for site in sorted(sites, key=lambda site: -site.start):
        switched = f'(haloark_is_removed("{site.key}") ? void() : {text[site.start : site.end]})'
        text = text[: site.start] + switched + text[site.end :]
    return f'#include "{SWITCH_HEADER}"\n#line 1\n{text}'
