"""haloark-alpine meets the files of another run."""

import signal
import time
import unittest

from harness import BUILD, HAS_HDF5, Test, finish, needs_hdf5, rows_in, run, start

LANDAU = [BUILD / "bin/haloark-alpine", "landau", "--grid", 4, "--particles", 256]
OPENPMD = ["--openpmd-every", 2] * HAS_HDF5


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


class OutputFolder(Test):
    def setUp(self):
        super().setUp()
        self.out = self.folder / "run"
        self.landau = [*LANDAU, "--out", self.out]

    def earlier_run(self, *flags):
        self.succeed(*self.landau, "--alpha", 0.5, "--steps", 4, *flags, ranks=2)
        return contents(self.out)

    def assert_moved_aside(self, before, *flags, to="earlier-1"):
        self.assertIn(to, self.succeed(*self.landau, "--steps", 2, *flags, ranks=2).stdout)
        self.assertTrue(contents(self.out / to) == before)
        self.assertEqual(len(rows_in(self.out)), 3)

    def test_a_new_start_leaves_checkpoints_alone(self):
        before = self.earlier_run("--checkpoint-every", 2)
        for flags, phrases in (
            (["--checkpoint-every", 2], ["--restart latest", "--overwrite"]),
            ([], ["--restart latest", "--overwrite"]),
            (["--overwrite", "--restart", "latest"], ["--restart", "--overwrite"]),
        ):
            self.assert_refused(run(*self.landau, "--steps", 4, *flags, ranks=2), *phrases)
        vast = [*LANDAU[:2], "--particles", 2**47, "--out", self.out, "--overwrite"]
        self.assert_refused(run(*vast, ranks=2), "memory")
        self.assertTrue(contents(self.out) == before)

    @needs_hdf5
    def test_a_new_start_leaves_openpmd_files_alone(self):
        before = self.earlier_run(*OPENPMD)
        self.assert_refused(run(*self.landau, *OPENPMD, ranks=2), "openPMD", "--overwrite")
        self.assertTrue(contents(self.out) == before)

    def test_overwriting_leaves_nothing_of_the_earlier_run_and_all_else(self):
        self.earlier_run("--checkpoint-every", 1, *OPENPMD)
        others = ["step-000001.hark.txt", "step-best.hark"]
        for name in others:
            (self.out / name).touch()
        self.succeed(*self.landau, "--steps", 3, "--checkpoint-every", 3, "--overwrite", ranks=2)
        self.assertEqual(set(contents(self.out)), {"diagnostics.csv", "step-000003.hark", *others})
        self.assertEqual(len(rows_in(self.out)), 4)

    def test_parts_and_a_save_that_was_never_named_belong_to_their_run(self):
        self.earlier_run("--checkpoint-every", 2)
        parts = self.convert(self.out / "step-000002.hark", "parts.hark", "--parts", 2, ranks=2)
        (self.out / "step-000002.hark").unlink()
        (self.out / "step-000004.hark").rename(self.out / "step-000004.hark.partial-0123abcd")
        self.assert_refused(run(*self.landau, "--steps", 4, ranks=2), "--restart latest")
        parts.rename(self.out / "step-000002.hark")
        self.succeed(*self.landau, "--steps", 3, "--checkpoint-every", 3, "--overwrite", ranks=2)
        self.assertEqual(set(contents(self.out)), {"diagnostics.csv", "step-000003.hark"})

    def test_overwriting_refuses_a_read_only_checkpoint(self):
        before = self.earlier_run("--checkpoint-every", 2)
        (self.out / "step-000004.hark").chmod(0o444)
        self.assert_refused(run(*self.landau, "--overwrite", ranks=2), "000004", "read-only")
        self.assertTrue(contents(self.out) == before)

    def test_earlier_diagnostics_are_kept(self):
        self.assert_moved_aside(self.earlier_run())
        second = {"diagnostics.csv": (self.out / "diagnostics.csv").read_bytes()}
        self.assert_moved_aside(second, to="earlier-2")

    def test_resuming_keeps_a_run_that_it_cannot_go_on_from(self):
        self.assert_moved_aside(self.earlier_run(*OPENPMD), "--restart", "latest", *OPENPMD)

    def test_a_restart_from_elsewhere_does_not_mix_two_runs(self):
        saving = ["--checkpoint-every", 1, *OPENPMD]
        self.succeed(*LANDAU, "--steps", 1, *saving, "--out", self.folder, ranks=2)
        restart = ["--restart", self.folder / "step-000001.hark", "--keep", 1]
        self.assert_moved_aside(self.earlier_run(*saving), *restart, *saving)
        self.assertEqual([path.name for path in self.out.glob("*.hark")], ["step-000002.hark"])

    def test_a_second_job_is_refused(self):
        table = self.out / "diagnostics.csv"
        first = start(*self.landau, "--steps", 10**9, "--restart", "latest", ranks=1)
        try:
            while first.poll() is None and not (table.exists() and table.stat().st_size > 0):
                time.sleep(0.01)
            for flags in (["--restart", "latest"], ["--overwrite"]):
                self.assert_refused(run(*self.landau, "--steps", 1, *flags, ranks=2), "another job")
        finally:
            first.send_signal(signal.SIGUSR1)
            result = finish(first)
        self.assertEqual(result.returncode, 0, result.stderr)
        steps = [row["step"] for row in rows_in(self.out)]
        self.assertEqual(steps, list(range(len(steps))))


if __name__ == "__main__":
    unittest.main()
