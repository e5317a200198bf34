"""Real writers die of SIGKILL before each call that a save makes on a file."""

import itertools
import unittest

from harness import HALOARK, HAS_BLOSC, Test, drive, run


class Kill(Test):
    def test_the_latest_is_always_whole(self):
        folder = self.folder / "haloark-test-series"
        for mode, victim in [("foreground", 0), ("background,parts", 0), ("background", 1)]:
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
                self.assertLess(calls, 150)
            self.assertGreater(calls, 5)
            self.assertEqual(len(list(folder.iterdir())), 1)

    def test_a_background_save_that_was_written_is_found(self):
        folder = self.folder / "haloark-test-series"
        modes = ["background", "background,parts"] + ["background,compress"] * HAS_BLOSC
        for mode in modes:
            drive("DiesBeforeItsNextTest", folder, ranks=2, HALOARK_TEST_MODE=mode)
        self.assertEqual(drive("GoesOnFromTheLatest", folder, ranks=2).returncode, 0)
        self.assertEqual(
            [file.name for file in folder.iterdir()], [f"step-{len(modes) + 1:06}.hark"]
        )

    @unittest.skipUnless(HALOARK.exists(), "this build has no command")
    def test_the_command_recovers_a_plain_path(self):
        path = self.folder / "haloark-test-path/state.hark"
        path.parent.mkdir()
        self.assert_refused(self.assert_exits(2, HALOARK, "recover", path), "no whole save")
        drive("DiesBeforeItsNextTest", path.parent, ranks=2, HALOARK_TEST_MODE="background,path")
        self.assertFalse(path.exists())
        self.assertIn("recovered", self.succeed(HALOARK, "recover", path).stderr)
        self.assertEqual(self.inspect(path)["electrons/id"]["shape"], [20])
        drive("DiesBeforeItsNextTest", path.parent, ranks=2, HALOARK_TEST_MODE="background")
        self.assertIn("step-000001.hark", self.succeed(HALOARK, "recover", path.parent).stdout)
        path.write_text("no checkpoint")
        self.assert_refused(run(HALOARK, "recover", path), "not a haloark checkpoint")


if __name__ == "__main__":
    unittest.main()
