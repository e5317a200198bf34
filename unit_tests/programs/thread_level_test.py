"""MPI_THREAD_SINGLE allows no second thread, such as that of a background save."""

import unittest

from harness import BUILD, Test

SHIM = BUILD / "unit_tests/libthread_level_shim.so"


class ThreadLevel(Test):
    def test_each_program_asks_for_funneled(self):
        names = ("haloark", "haloark-alpine", "haloark-gray-scott", "haloark-bench")
        commands = [[BUILD / "bin" / name, "--help"] for name in names]
        preload = ["env", f"LD_PRELOAD={SHIM}"]
        # AddressSanitizer would refuse to be loaded after the shim.
        options = "detect_leaks=0:verify_asan_link_order=0"
        for command in [*commands, [BUILD / "tutorials/01_archive"]]:
            with self.subTest(command[0].name):
                result = self.succeed(*preload, *command, ranks=1, ASAN_OPTIONS=options)
                self.assertIn("asks for FUNNELED", result.stdout)


if __name__ == "__main__":
    unittest.main()
