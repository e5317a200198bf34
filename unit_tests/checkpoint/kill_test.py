"""Real writers die of SIGKILL before each call that a save makes on a file."""

import itertools
import unittest

from harness import Test, drive


class Kill(Test):
    def test_the_latest_is_always_whole(self):
        folder = self.folder / "haloark-test-series"
        for mode, victim in [("foreground", 0), ("background", 0), ("background", 1)]:
            self.assertEqual(drive("GoesOnFromTheLatest", folder, ranks=2).returncode, 0)
            for calls in itertools.count():
                newest = max(folder.glob("*.hark"))
                settings = {"HALOARK_TEST_VICTIM": str(victim), "HALOARK_TEST_CALLS": str(calls)}
                result = drive(
                    "GoesOnFromTheLatest", folder, ranks=2, HALOARK_TEST_MODE=mode, **settings
                )
                # Each run first checks what the last one left, and fails if it is not whole.
                self.assertNotRegex(result.stdout + result.stderr, "FAILED|On another rank")
                self.assertGreaterEqual(max(folder.glob("*.hark")), newest)
                if result.returncode == 0:
                    break
                self.assertLess(calls, 80)
            self.assertGreater(calls, 5)
            self.assertEqual(len(list(folder.iterdir())), 1)


if __name__ == "__main__":
    unittest.main()
