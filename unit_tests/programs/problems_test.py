"""Restarts and load balancing in each of haloark-alpine's problems, at a small size."""

import re
import unittest

from harness import BUILD, HALOARK, IS_SERIAL, Test, rows_in, run

ALPINE = BUILD / "bin/haloark-alpine"
SMALL = ["--grid", 12, "--particles", 5003, "--dt", 0.05, "--steps", 30]
LAST = "step-000030.hark"


class Problems(Test):
    def simulate(self, problem, out, *flags, ranks=3):
        """Gives the number of rebalances, and the imbalance at the end."""
        flags = [*SMALL, "--checkpoint-every", 10, "--out", self.folder / out, *flags]
        result = self.succeed(ALPINE, problem, *flags, ranks=ranks)
        found = re.search(r"rebalances: (\d+); largest load over the mean: (.*)", result.stdout)
        return int(found[1]), float(found[2])

    def assert_same(self, first, second, exactly):
        first, second = self.folder / first, self.folder / second
        tolerance = [] if exactly else ["--tolerance", 1e-7]
        self.succeed(HALOARK, "compare", first / LAST, second / LAST, *tolerance)
        if exactly:
            self.assertEqual(rows_in(first), rows_in(second))

    def test_each_restarts_and_refuses_the_file_of_another(self):
        for problem in ("two-stream", "bump-on-tail", "penning"):
            self.simulate(problem, problem, "--alpha", 0.1)
            middle = self.folder / problem / "step-000010.hark"
            self.simulate(problem, "again", "--restart", middle)
            self.assert_same(problem, "again", exactly=IS_SERIAL)
            self.assert_refused(run(ALPINE, "landau", "--restart", middle, ranks=1), problem)

    def test_balancing_evens_the_load_and_changes_only_rounding(self):
        rebalances, uneven = self.simulate("penning", "plain")
        self.assertEqual(rebalances, 0)
        rebalances, even = self.simulate("penning", "balanced", "--balance-threshold", 1.1)
        self.assertGreater(rebalances, 1)
        self.assertLess(even, 1.5)
        self.assertGreater(uneven, 1.8)
        self.assert_same("plain", "balanced", exactly=False)
        self.assertEqual(self.simulate("penning", "lax", "--balance-threshold", 3)[0], 0)

    def test_a_restart_after_a_rebalance_is_exact(self):
        flags = ["--balance-threshold", 1.2]
        self.simulate("penning", "whole", *flags)
        for step in (10, 20):
            restart = ["--restart", self.folder / f"whole/step-0000{step}.hark", *flags]
            self.simulate("penning", "again", *restart)
            self.assert_same("whole", "again", exactly=IS_SERIAL)
        self.simulate("penning", "elsewhere", *restart, ranks=2)
        self.assert_same("whole", "elsewhere", exactly=False)

    def test_balancing_with_more_ranks_than_cells(self):
        flags = ["--grid", 1, "--particles", 3, "--balance-threshold", 1, "--restart", "latest"]
        for steps in (2, 4):
            self.succeed(ALPINE, "penning", *flags, "--steps", steps, "--out", self.folder, ranks=3)
        self.assertEqual([row["particles"] for row in rows_in(self.folder)], [3] * 5)

    def test_waiting_can_be_timed_apart(self):
        flags = [*SMALL, "--time-waiting", "--out", self.folder]
        report = self.succeed(ALPINE, "landau", *flags, ranks=2).stdout
        self.assertRegex(report, r"(?s)\nwait .*haloark's calls take [0-9.]+% of a step")


if __name__ == "__main__":
    unittest.main()
