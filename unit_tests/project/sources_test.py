"""Rules of the source tree that no compiler checks."""

import re
import unittest

from harness import ROOT

LAYERS = [
    "core",
    "device",
    "archive",
    "plan",
    "comm",
    "exchange",
    "grid",
    "particles",
    "io",
    "checkpoint",
    "formats",
    "kokkos",
    "compat",
]
LIBRARY = sorted((ROOT / "src/haloark").glob("*/**/*.[ch]*"))
TESTS = ROOT / "unit_tests"
VENDOR = r"\b(cuda|hip)[A-Z]|\bsycl::|Kokkos::(Experimental::)?(Cuda|HIP|SYCL)"
ONE_SIDED = r"MPI_(R?(put|get|(get_)?accumulate)|Fetch_and_op|Compare_and_swap|Win_create\w*)\("
# IPPL's interface names Kokkos' types, and its callers count on a global fence.
IPPL_ARCHIVE = ROOT / "src/haloark/compat/ippl_archive.hpp"


def layer_of(path):
    return path.relative_to(ROOT / "src/haloark").parts[0]


def code_of(path):
    return re.sub(r"//.*", "", path.read_text())


class Sources(unittest.TestCase):
    def test_a_folder_includes_only_those_before_it(self):
        self.assertEqual({layer_of(path) for path in LIBRARY}, set(LAYERS))
        for path in LIBRARY:
            allowed = LAYERS[: LAYERS.index(layer_of(path)) + 1]
            # Any other spelling, such as a relative path, would hide the folder.
            for name in re.findall(r'#\s*include\s*(?:"|<(?=haloark/))([^">]*)', code_of(path)):
                if name.startswith("haloark/") or layer_of(path) != "compat":
                    self.assertRegex(
                        name, rf"^haloark/({'|'.join(allowed)})/(detail/)?[\w.]+$", path
                    )

    def test_only_one_folder_includes_kokkos_and_planning_needs_no_mpi(self):
        for path in LIBRARY:
            if layer_of(path) != "kokkos" and path != IPPL_ARCHIVE:
                self.assertNotIn("<Kokkos", code_of(path), path)
            if layer_of(path) in LAYERS[:4]:
                self.assertNotRegex(code_of(path), r"\bmpi\.h\b", path)

    def test_only_public_headers_stand_outside_detail(self):
        public = r"(?m)^(namespace (haloark |ippl)|class Basic|struct haloark::|#define HALOARK_V)"
        for path in LIBRARY:
            if path.parent.name != "detail":
                self.assertIn(path.suffix, (".hpp", ".h"), path)
                self.assertTrue(re.search(public, code_of(path)), path)

    def test_only_one_file_calls_a_gpu_vendor(self):
        callers = [path.name for path in LIBRARY if re.search(VENDOR, code_of(path))]
        self.assertEqual(callers, ["vendor.hpp"])

    def test_nothing_fences_globally_or_uses_one_sided_mpi(self):
        for path in set(LIBRARY) - {IPPL_ARCHIVE}:
            self.assertNotRegex(code_of(path), r"Kokkos::fence|DeviceSynchronize", path)
            self.assertNotRegex(code_of(path), re.compile(ONE_SIDED, re.IGNORECASE), path)

    def test_the_programs_use_only_the_public_interface(self):
        programs = list((ROOT / "alpine").rglob("*.?pp"))
        self.assertGreater(len(programs), 10)
        for path in programs:
            self.assertNotRegex(
                code_of(path), r"detail::|[<\"]haloark/(?!(haloark|formats)\.hpp)", path
            )

    def test_every_test_file_is_run(self):
        lists = "".join(path.read_text() for path in TESTS.glob("*/tests.cmake"))
        lists += (TESTS / "CMakeLists.txt").read_text()
        words = re.split(r'[\s()"]+', re.sub(r"#.*", "", lists))
        words += [f"compat/{name}_porting_test.cpp" for name in re.findall(r"_test\((\w+)", lists)]
        files = [*TESTS.rglob("*_test.cpp"), *TESTS.rglob("*_test.py")]
        self.assertGreater(len(files), 50)
        for path in files:
            self.assertIn(str(path.relative_to(TESTS)), words)
            # Python passes when it finds no tests, and when it is not told to look.
            if path.suffix == ".py":
                self.assertRegex(
                    path.read_text(), r"(?s)    def test_.*unittest\.main\(\)\n\Z", path
                )


if __name__ == "__main__":
    unittest.main()
