"""haloark-bench's results and output. Nothing here judges a time."""

import csv
import sys
import unittest

from harness import BUILD, ROOT, Test, run

BENCH = BUILD / "bin/haloark-bench"


class Bench(Test):
    def test_every_contender_is_right(self):
        result = self.succeed(BENCH, "--check", "--filter", "1e2|1e4|gather|n32", ranks=2)
        self.assertIn("pack_gather10: all results are right", result.stdout)

    def test_the_cases_with_files_are_right_and_clear_up(self):
        cases = "ckpt_stall$|raw_read|hdf5_particles_w|bp_field_w"
        result = self.succeed(BENCH, "--check", "--filter", cases, "--folder", self.folder, ranks=2)
        self.assertIn("ckpt_stall: all results are right", result.stdout)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_prints_csv(self):
        result = self.succeed(BENCH, "--csv", "--filter", "k_1e2", ranks=2)
        header, *rows = csv.reader(result.stdout.splitlines())
        self.assertEqual(header, ["case", "contender", "median_seconds"])
        self.assertEqual(
            [row[:2] for row in rows if row[1] != "ippl"],
            [["pack_1e2", name] for name in ("floor", "haloark", "unfused")],
        )
        self.assertTrue(all(float(row[2]) > 0 for row in rows))
        self.assertEqual(result.stderr.count("transport: "), 1)

        table, picture = self.folder / "bench.csv", self.folder / "bench.svg"
        table.write_text(result.stdout)
        self.succeed(sys.executable, ROOT / "scripts/plot_benchmark.py", table, picture)
        self.assertIn("pack_1e2", picture.read_text())

    def test_refuses_a_bad_filter(self):
        self.assert_refused(run(BENCH, "--filter", "(", ranks=2), "regular expression")
        self.assertIn("matches no case", run(BENCH, "--filter", "nothing", ranks=2).stderr)


if __name__ == "__main__":
    unittest.main()
