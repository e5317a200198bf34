"""Rules of the source tree that no compiler checks."""

import re
import unittest

from harness import ROOT

LAYERS = [
    "core",
    "plan",
    "device",
    "comm",
    "archive",
    "grid",
    "particles",
    "io",
    "checkpoint",
    "formats",
    "kokkos",
    "compat",
]
LIBRARY = sorted((ROOT / "src/haloark").glob("*/*.?pp"))
# IPPL's interface names Kokkos' types, and its callers count on a global fence.
IPPL_ARCHIVE = ROOT / "src/haloark/compat/ippl_archive.hpp"


def code_of(path):
    return re.sub(r"//.*", "", path.read_text())


class Sources(unittest.TestCase):
    def test_a_folder_includes_only_those_before_it(self):
        self.assertEqual({path.parent.name for path in LIBRARY}, set(LAYERS))
        for path in LIBRARY:
            allowed = LAYERS[: LAYERS.index(path.parent.name) + 1]
            for folder in re.findall(r'#include "haloark/(\w+)/', code_of(path)):
                self.assertIn(folder, allowed, path)

    def test_only_one_folder_includes_kokkos_and_planning_needs_no_mpi(self):
        for path in LIBRARY:
            if path.parent.name != "kokkos" and path != IPPL_ARCHIVE:
                self.assertNotIn("<Kokkos", code_of(path), path)
            if path.parent.name in LAYERS[:3]:
                self.assertNotIn("<mpi.h>", code_of(path), path)

    def test_only_one_file_calls_a_gpu_vendor(self):
        callers = [
            path.name
            for path in LIBRARY
            if re.search(r"\b(cuda|hip)[A-Z]|Kokkos::(Cuda|HIP)", code_of(path))
        ]
        self.assertEqual(callers, ["vendor.hpp"])

    def test_nothing_fences_globally_or_uses_one_sided_mpi(self):
        for path in set(LIBRARY) - {IPPL_ARCHIVE}:
            self.assertNotRegex(
                code_of(path), r"Kokkos::fence|MPI_(Put|Get|Accumulate|Win_create)\(", path
            )

    def test_the_programs_use_only_the_public_interface(self):
        for path in (ROOT / "alpine").rglob("*.?pp"):
            self.assertNotRegex(
                code_of(path), r"detail::|[<\"]haloark/(?!(haloark|formats)\.hpp)", path
            )


if __name__ == "__main__":
    unittest.main()
