"""haloark-alpine is killed, stopped and started again, always with the same command."""

import os
import random
import signal
import time
import unittest
from pathlib import Path

from harness import BUILD, HALOARK, IS_SERIAL, Test, finish, rows_in, run, start

STEPS = 61
LAST = f"step-{STEPS:06}.hark"


def command(out, *flags):
    problem = ["landau", "--grid", 8, "--particles", 20011, "--alpha", 0.2, "--steps", STEPS]
    return [BUILD / "bin/haloark-alpine", *problem, "--out", out, "--restart", "latest", *flags]


def ranks_writing_to(out):
    def is_rank(process):
        try:
            words = (process / "cmdline").read_text().split("\0")
        except OSError:
            return False
        return words[0].endswith("haloark-alpine") and str(out) in words

    return [int(process.name) for process in Path("/proc").glob("[0-9]*") if is_rank(process)]


def state_of(out):
    return {
        str(path.relative_to(out)): (path.stat().st_mtime_ns, path.is_dir() or path.read_bytes())
        for path in out.rglob("*")
    }


class Resume(Test):
    def setUp(self):
        super().setUp()
        self.out = self.folder / "run"

    def interrupt(self, flags, number, after_rows, to_launcher=False):
        """Signals one rank, or mpiexec, once the run has written more rows than that."""
        table = self.out / "diagnostics.csv"
        process = start(*command(self.out, *flags), ranks=2)
        victims = []
        while process.poll() is None:
            victims = victims or ranks_writing_to(self.out)
            if victims and table.exists() and table.read_text().count("\n") > after_rows:
                victim = random.choice(ranks_writing_to(self.out) or victims)
                os.kill(process.pid if to_launcher else victim, number)
                break
            time.sleep(0.001)
        return finish(process)

    def assert_ends_like_an_uninterrupted_run(self, *flags):
        self.succeed(*command(self.out, *flags), ranks=2)
        reference = self.folder / "reference"
        self.succeed(*command(reference), ranks=2)
        self.assertEqual([row["step"] for row in rows_in(self.out)], [*range(STEPS + 1)])
        if IS_SERIAL:
            for name in ("diagnostics.csv", LAST):
                self.assertTrue((self.out / name).read_bytes() == (reference / name).read_bytes())
        self.succeed(HALOARK, "compare", self.out / LAST, reference / LAST, "--tolerance", 1e-6)

    def test_killed_again_and_again(self):
        random.seed(1)
        for flags in (["--background"], []):
            flags = [*flags, "--checkpoint-every", 2, "--keep", 2]
            for rows in (2, 9, 16) if "--background" in flags else (25, 32):
                self.interrupt(flags, signal.SIGKILL, rows)
        self.assert_ends_like_an_uninterrupted_run(*flags)
        self.assertEqual(sorted(state_of(self.out)), ["diagnostics.csv", "step-000060.hark", LAST])

    def test_a_signal_makes_it_save_and_stop(self):
        for number, rows, flags in [
            (signal.SIGTERM, 3, []),
            (signal.SIGUSR1, 15, ["--background"]),
        ]:
            result = self.interrupt(flags, number, rows, to_launcher=number == signal.SIGUSR1)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertIn("stopped on a signal", result.stdout)
            newest = self.inspect(max(self.out.glob("*.hark")))
            self.assertEqual(newest["step"]["max"], rows_in(self.out)[-1]["step"])
        self.assert_ends_like_an_uninterrupted_run()

    def test_a_finished_run_changes_nothing(self):
        self.succeed(*command(self.out, "--keep", 1), ranks=2)
        before = state_of(self.out)
        self.succeed(*command(self.out, "--keep", 1), ranks=3)
        self.assertTrue(state_of(self.out) == before)

    def test_skips_what_is_damaged_but_never_starts_afresh_over_it(self):
        self.succeed(*command(self.out, "--checkpoint-every", 50), ranks=2)
        older, last = sorted(self.out.glob("*.hark"))
        last.write_bytes(last.read_bytes()[:-1])
        (self.out / "diagnostics.csv").write_text("step,ti")
        self.assertIn(f'{LAST}" is cut short', self.succeed(*command(self.out), ranks=2).stderr)
        self.assert_ends_like_an_uninterrupted_run()

        for path in (older, last):
            path.write_bytes(b"")
        before = state_of(self.out)
        self.assert_refused(run(*command(self.out), ranks=2), "no checkpoint", older.name, LAST)
        self.assertTrue(state_of(self.out) == before)


if __name__ == "__main__":
    unittest.main()
