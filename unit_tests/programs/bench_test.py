"""haloark-bench's results and output. Nothing here judges a time."""

import csv
import os
import sys
import unittest

from harness import BUILD, IS_SERIAL, ROOT, Test, needs_hdf5, run

BENCH = BUILD / "bin/haloark-bench"
COMPARE = [sys.executable, ROOT / "scripts/compare_builds.py"]
MPIEXEC = os.environ["HALOARK_MPIEXEC"]


class Bench(Test):
    def assert_right(self, cases, ranks):
        """The benchmark itself fails a case whose check passes before anything has run."""
        pattern = f"^({'|'.join(cases)})$"
        result = self.succeed(BENCH, "--check", "--filter", pattern, ranks=ranks)
        lines = [f"{case}: all results are right" for case in cases]
        self.assertCountEqual(result.stdout.splitlines(), lines)
        return result

    def test_the_real_shapes_are_right(self):
        particles = ["walk_b16_slow", "create_b64", "ghosts_first", "ghosts_later", "balance_1e6"]
        self.assert_right([*particles, "blocks_fill_b32", "blocks_acc_b16", "regrid_b32"], ranks=2)

    def test_the_cases_with_many_blocks_are_right(self):
        cases = ["walk_b4_terraced", "create_b4", "many_plan_4096", "many_save_64", "many_load_64"]
        self.assert_right(cases, ranks=2)

    def test_the_cases_of_cells_structs_species_and_sorts_are_right(self):
        cases = ["cells_global_b64", "cells_local_b16", "structs_1e6_10", "species_4x1000"]
        self.assert_right([*cases, "sort_1e6_10"], ranks=2)

    @unittest.skipUnless(IS_SERIAL, "a device's runtime takes memory of its own")
    def test_a_million_writers_take_little_memory(self):
        flags = ["--check", "--filter", "^plan_(save|load)_1e[36]", "--folder", self.folder]
        result = self.succeed("/usr/bin/time", "--format=%M", BENCH, *flags, ranks=1)
        self.assertEqual(result.stdout.count("all results are right"), 4)
        self.assertLess(int(result.stderr.split()[-1]), 128 * 1024)

    @needs_hdf5
    def test_an_iteration_of_a_series_is_right(self):
        self.assert_right(["series_files_10", "series_groups_10"], ranks=2)

    def test_a_case_can_be_scaled(self):
        result = self.succeed(BENCH, "--check", "--filter", "mig_1e4", "--scale", 10, ranks=2)
        self.assertEqual(result.stdout, "mig_1e4_10: all results are right\n")
        self.assert_refused(run(BENCH, "--scale", 0, ranks=1), "--scale")

    def test_the_cases_on_one_rank_are_right(self):
        solo = ["pack_odd", "objects", "solo_copy_32", "solo_add_32", "solo_walk_1e7"]
        self.assert_right([*solo, "walk_b64_slow", "blocks_fill_b64", "blocks_acc_b32"], ranks=1)

    @unittest.skipUnless(IS_SERIAL, "27 ranks would crowd a GPU, or each start threads")
    def test_the_cases_on_27_ranks_are_right(self):
        self.assert_right(["peers_1", "peers_26"], ranks=27)

    def test_leaves_out_cases_that_need_more_ranks(self):
        result = self.succeed(BENCH, "--check", "--filter", "peers_|k_1e2", ranks=1)
        self.assertIn("peers_1, that need 27 ranks: use mpiexec -n 27", result.stderr)
        self.assertEqual(result.stdout, "pack_1e2: all results are right\n")
        result = self.assert_exits(1, BENCH, "--filter", "peers_", ranks=1)
        self.assertIn("these cases need 27 ranks", result.stderr)

    def test_runs_only_the_chosen_contenders_and_names_the_reference(self):
        flags = ["--filter", "k_1e2", "--contenders", "unfused,haloark", "--quick"]
        _, first, second = self.succeed(BENCH, *flags, ranks=1).stdout.splitlines()
        self.assertRegex(first, r"^pack_1e2 +haloark +[\d.]+$")
        self.assertRegex(second, r"^ +unfused +[\d.]+ +[\d.]+ x haloark$")

    def test_refuses_contenders_that_cannot_run(self):
        self.assert_refused(run(BENCH, "--contenders", "floor,flor", ranks=2), "flor ", "haloark")
        result = self.assert_exits(1, BENCH, "--filter", "k_1e2", "--contenders", "mpi-io", ranks=2)
        self.assertIn("none of --contenders takes part", result.stderr)

    def test_a_failure_on_one_rank_ends_the_others(self):
        result = run(BENCH, "--filter", "k_1e2", ":", "-n", 1, BENCH, "--filter", "(", ranks=1)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("on rank 1: --filter", result.stderr)

    def test_every_contender_is_right(self):
        result = self.succeed(BENCH, "--check", "--filter", "1e2|1e4|gather|n32", ranks=2)
        self.assertIn("pack_gather10: all results are right", result.stdout)

    def test_the_cases_with_files_are_right_and_clear_up(self):
        cases = "ckpt_stall$|raw_read|hdf5_particles_w|bp_field_w"
        result = self.succeed(BENCH, "--check", "--filter", cases, "--folder", self.folder, ranks=2)
        self.assertIn("ckpt_stall: all results are right", result.stdout)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_prints_csv(self):
        result = self.succeed(BENCH, "--csv", "--quick", "--filter", "k_1e2", ranks=2)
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

    def test_refuses_a_table_without_times(self):
        self.assert_refused(run(BENCH, "--csv", "--check", ranks=1), "--csv", "--check")

    def test_fails_when_the_results_cannot_be_written(self):
        to_full_disk = ["sh", "-c", 'exec "$0" "$@" > /dev/full']
        result = self.assert_exits(1, *to_full_disk, BENCH, "--check", "--filter", "k_1e2", ranks=1)
        self.assertIn("cannot write the results", result.stderr)

    def test_refuses_a_bad_filter(self):
        self.assert_refused(run(BENCH, "--filter", "(", ranks=2), "regular expression")
        self.assertIn("matches no case", run(BENCH, "--filter", "nothing", ranks=2).stderr)


class CompareBuilds(Test):
    def fake_build(self, name, times):
        """Its benchmark logs each launch, and gives these times in turn."""
        program = self.folder / name / "bin/haloark-bench"
        program.parent.mkdir(parents=True)
        log = self.folder / "launches"
        program.write_text(
            f"""#!/bin/sh
            [ "$1" = --help ] && exit
            echo {name} >> '{log}'
            time=$(echo {times} | cut -d ' ' -f "$(grep -c {name} '{log}')")
            printf 'case,contender,median_seconds\\nboth,floor,1\\n'
            printf '%s,haloark,%se-6\\n' both "$time" own_{name} 1
            """
        )
        program.chmod(0o755)
        return program.parents[1]

    def compare(self, *arguments):
        """The launcher is a stand-in that drops `-n 2`."""
        launcher = """sh -c 'shift; exec "$@"'"""
        return run(*COMPARE, "--filter", ".", "--mpiexec", launcher, *arguments)

    def test_takes_each_best_of_interleaved_launches(self):
        # A's launches go to A, its control, its control, and A.
        builds = self.fake_build("a", "8 9 5 4"), self.fake_build("b", "2 3")
        result = self.compare(*builds, "--launches", 2)
        rows = [line.split() for line in result.stdout.splitlines()[1:]]
        self.assertEqual(rows, [["both", "4.000", "2.000", "0.500", "1.250"]], result.stderr)
        self.assertEqual((self.folder / "launches").read_text().split(), list("ababaa"))
        self.assertIn("only B has own_b", result.stderr)

    def test_refuses_bad_input(self):
        build, garbled = self.fake_build("a", "1"), self.fake_build("b", "soon")
        for arguments, phrase in [
            ([build, self.folder], "has no bin/haloark-bench"),
            ([build, build, "--launches", 0], "whole number from 1"),
            ([build, build, "--mpiexec", self.folder / "none"], "is not a program"),
            ([build, build, "--contender", "nobody"], "no chosen case in common"),
            ([build, garbled], "printed no table of times"),
        ]:
            result = self.compare(*arguments)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(phrase, result.stderr)
            self.assertNotIn("Traceback", result.stderr)

    def test_compares_real_builds(self):
        flags = ["--filter", "k_1e2", "--launches", 1, "--quick", "--mpiexec", MPIEXEC]
        result = self.succeed(*COMPARE, BUILD, BUILD, *flags, "--ranks", 1)
        self.assertRegex(result.stdout, r"\npack_1e2( +[\d.]+){4}\n$")

    def test_takes_the_least_count_of_each_case(self):
        """The real valgrind takes seconds to start, so a stand-in writes its dumps."""
        valgrind = self.folder / "valgrind"
        valgrind.write_text(
            """#!/bin/sh
            n=0
            for total in 12 11 13 24 23 22; do
                n=$((n + 1))
                echo "totals: $total" > "${3#--callgrind-out-file=}.$n"
            done
            shift 5
            exec "$@"
            """
        )
        valgrind.chmod(0o755)
        flags = ["--filter", "k_1e[24]", "--instructions", "--mpiexec", MPIEXEC]
        path = f"{self.folder}:{os.environ['PATH']}"
        result = self.succeed(*COMPARE, BUILD, BUILD, *flags, PATH=path)
        rows = [line.split()[:3] for line in result.stdout.splitlines()[1:]]
        self.assertEqual(rows, [["pack_1e2", "11", "11"], ["pack_1e4", "22", "22"]])
        # The function that the script names to callgrind.
        self.assertTrue(b"_ZN5bench11counted_runERKNS_9ContenderE\0" in BENCH.read_bytes())


if __name__ == "__main__":
    unittest.main()
