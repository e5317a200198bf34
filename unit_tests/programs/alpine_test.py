"""haloark-alpine's flags, files and restarts, on a small problem."""

import unittest

from harness import BUILD, IS_SERIAL, Test, rows_in, run

LANDAU = [BUILD / "bin/haloark-alpine", "landau"]
SMALL = ["--grid", 11, "--particles", 20011, "--dt", 0.1, "--alpha", 0.2]


class Alpine(Test):
    def first_run(self):
        self.out = self.folder / "first run"
        self.checkpoint = self.out / "step-000005.hark"
        flags = ["--steps", 12, "--checkpoint-every", 5, "--out", self.out]
        return self.succeed(*LANDAU, *SMALL, *flags, ranks=2)

    def assert_close(self, folder, reference):
        rows = rows_in(folder)
        self.assertEqual(len(rows), 13)
        for row, expected in zip(rows, rows_in(reference)):
            self.assertEqual(row["particles"], 20011)
            self.assertAlmostEqual(row["field_energy"] / expected["field_energy"], 1, delta=1e-6)

    def test_writes_its_files_and_reports(self):
        result = self.first_run()
        names = sorted(path.name for path in self.out.iterdir())
        self.assertEqual(names, ["diagnostics.csv", "step-000005.hark", "step-000010.hark"])
        header = (self.out / "diagnostics.csv").read_text().splitlines()[0]
        self.assertEqual(
            header, "step,time,particles,charge,field_energy,kinetic_energy,mode_amplitude"
        )
        self.assertEqual([row["time"] for row in rows_in(self.out)], [n * 0.1 for n in range(13)])
        self.assertEqual(result.stderr.count("transport: "), 1)
        for word in ("12 of 12", "deposit", "accumulate", "solve", "fill", "migrate", "checkpoint"):
            self.assertIn(word, result.stdout)

    def test_any_number_of_ranks_starts_from_the_same_particles(self):
        self.first_run()
        for ranks in (1, 3, 7):
            self.succeed(*LANDAU, *SMALL, "--steps", 12, "--out", self.folder, ranks=ranks)
            self.assert_close(self.folder, self.out)

    def test_ranks_may_outnumber_cells_and_particles(self):
        self.succeed(
            *LANDAU, "--grid", 2, "--particles", 2, "--steps", 3, "--out", self.folder, ranks=5
        )
        self.assertEqual([row["particles"] for row in rows_in(self.folder)], [2] * 4)

    def test_restarts_on_any_number_of_ranks(self):
        self.first_run()
        for ranks in (2, 3, 4, 5):
            flags = ["--restart", self.checkpoint, "--steps", 12, "--out", self.folder]
            self.succeed(*LANDAU, *flags, ranks=ranks)
            self.assert_close(self.folder, self.out)

    @unittest.skipUnless(IS_SERIAL, "threads deposit in any order")
    def test_restarts_in_place_bit_for_bit_under_either_transport(self):
        self.first_run()
        files = [self.out / "diagnostics.csv", self.out / "step-000010.hark"]
        expected = [file.read_bytes() for file in files]
        for transport in ("direct", "staged"):
            files[1].unlink()
            flags = ["--restart", self.checkpoint, "--steps", 12, "--checkpoint-every", 5]
            self.succeed(
                *LANDAU, *SMALL, *flags, "--out", self.out, ranks=2, HALOARK_TRANSPORT=transport
            )
            self.assertTrue([file.read_bytes() for file in files] == expected)

    def test_a_restart_refuses_what_contradicts_its_file(self):
        self.first_run()
        restart = [*LANDAU, "--out", self.out, "--restart", self.checkpoint]
        for flag, value, saved in [
            ("--grid", "32", "11"),
            ("--particles", "5", "20011"),
            ("--dt", "0.05", "0.1"),
            ("--alpha", "0.01", "0.2"),
            ("--steps", "4", "5"),
        ]:
            self.assert_refused(run(*restart, flag, value, ranks=2), flag, value, saved)
        self.checkpoint.write_bytes(self.checkpoint.read_bytes()[:-1])
        self.assert_refused(run(*restart, ranks=2), "step-000005.hark", "cut short")
        self.assertEqual(len(rows_in(self.out)), 13)

    def test_a_bad_value_gets_one_line(self):
        for flags in [
            ["--grid", "0"],
            ["--grid", "2.5"],
            ["--particles", "-1"],
            ["--steps", "many"],
            ["--steps", ""],
            ["--dt", "nan"],
            ["--alpha", "1.5"],
            ["--checkpoint-every", "0"],
            ["--keep", "0"],
            ["--balance-threshold", "0.5"],
            ["--balance-threshold", "nan"],
            ["--colour"],
        ]:
            self.assert_refused(run(*LANDAU, "--out", self.folder, *flags, ranks=2), flags[0])
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_what_cannot_be_done_gets_one_line(self):
        file = self.folder / "file"
        file.touch()
        self.assert_refused(run(LANDAU[0], ranks=2), "landau")
        self.assert_refused(run(*LANDAU, *SMALL, "--out", file / "out", ranks=2), str(file))
        self.assert_refused(run(*LANDAU, "--restart", "absent.hark", ranks=2), "absent.hark")
        self.assert_refused(run(*LANDAU, "--particles", 2**47, ranks=2), "memory")
        self.assert_refused(run(*LANDAU, ranks=2, HALOARK_TRANSPORT="fast"), "HALOARK_TRANSPORT")


if __name__ == "__main__":
    unittest.main()
