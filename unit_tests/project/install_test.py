"""The installed programs run, and a project that knows only haloark builds against the package."""

import re
import unittest

from harness import BUILD, CMAKE, ON_GPU, ROOT, Test


def setting(name):
    return re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)[1]


class Install(Test):
    def test_a_user_builds_against_the_package(self):
        prefix = self.folder / "prefix"
        build = self.folder / "build"
        self.succeed(CMAKE, "--install", BUILD, "--prefix", prefix)
        programs = sorted(path.name for path in (prefix / "bin").iterdir())
        self.assertEqual(programs, sorted(path.name for path in (BUILD / "bin").iterdir()))

        sanitized = setting("CMAKE_BUILD_TYPE") == "Sanitize"
        flags = setting("CMAKE_CXX_FLAGS_SANITIZE") if sanitized else ""
        source = ROOT / "unit_tests/project/consumer"
        self.succeed(
            CMAKE, "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", CXXFLAGS=flags
        )
        self.succeed(CMAKE, "--build", build)
        if ON_GPU:
            return  # this test runs without a device too
        self.assertEqual(self.succeed(build / "consumer", ranks=2).stdout, "2 1\n" * 2)
        for program in programs:
            self.assertIn("Usage", self.succeed(prefix / "bin" / program, "--help", ranks=1).stdout)


if __name__ == "__main__":
    unittest.main()
