"""scripts/gpu-check's verdicts and report, on a bundle of stand-ins that note their calls."""

import unittest

from harness import ROOT, Test, run

PROBE = """
echo 'back end: Cuda'; echo 'device: Model | 9'; echo 'driver: 13.0'; echo 'MPI: Some MPI 5'
if [ -n "$OMPI_MCA_opal_cuda_support" ]; then echo 'transport: direct (asked)'
echo 'direct is possible: yes'
else echo 'transport: staged (off)'; echo 'direct is possible: no'; fi
"""
ALPINE = """
for out; do :; done
mkdir "$out" && cd "$out" && echo header > diagnostics.csv
[ "$out" = whole ] && last=0.5 || last=${RESTARTED:-0.5}
for step in $(seq 0 40); do echo "$step,$step,65536,-1,1,9,$last"; done >> diagnostics.csv
"""
BENCH = """
echo case,contender,median_seconds
echo pack_odd,floor,1e-3; echo pack_odd,haloark,1.1e-3
echo solo_add_32,floor,1e-5; echo solo_add_32,haloark,2e-5; echo walk_b4_slow,haloark,1
"""


class GpuCheck(Test):
    def setUp(self):
        super().setUp()
        self.bundle = self.folder / "my bundle"
        self.bundle.mkdir()
        (self.bundle / "env.sh").write_text(f"export PATH='{self.bundle}':$PATH\n")
        self.program("mpiexec", 'export RANKS=$2; shift 2; exec "$@"')
        self.program("compute-sanitizer", 'shift 4; SANITIZED=yes exec "$@"')
        self.program("device_probe", PROBE)
        self.program("local_kokkos", "")
        noted = "$HALOARK_TRANSPORT,$HALOARK_TEST_MODE,$RANKS,$SANITIZED"
        self.program("mpi_kokkos", f"echo \"{noted}\" >> '{self.folder}/calls'")
        self.program("haloark-alpine", ALPINE)
        self.program("haloark-bench", BENCH)

    def program(self, name, text):
        (self.bundle / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.bundle / name).chmod(0o755)

    def report(self, code, *arguments, **variables):
        file = self.folder / "report.md"
        command = [ROOT / "scripts/gpu-check", self.bundle, "--report", file, *arguments]
        self.assert_exits(code, *command, **variables)
        return file.read_text()

    def test_runs_every_combination_and_reports(self):
        report = self.report(0)
        combinations = [
            f"{transport},{mode},{ranks},"
            for transport in ("staged", "direct")
            for mode in ("", "stream")
            for ranks in (1, 2, 4)
        ]
        calls = (self.folder / "calls").read_text().split()
        combinations.insert(6, ",,2,")  # the file formats
        self.assertEqual(calls, [*combinations, ",,1,yes", ",,2,yes"])
        for text in [
            "**Passed**",
            r"| device | Model \| 9 |",
            "| driver | 13.0 |",
            "| MPI | Some MPI 5 |",
            "| transport | direct (asked) |",
            "| `pack_odd` | 1100.0 | `floor` | 1.10 | 1.18 | met |",
            "| `solo_add_32` | 20.0 | `floor` | 2.00 | 1.20 | **missed** |",
            "| `amrex` | | 0.50 | this build lacks it |",
        ]:
            self.assertIn(text, report)

    def test_a_failure_is_quoted_and_the_other_stages_run(self):
        self.program("mpi_kokkos", '[ "$RANKS" != 4 ] || { echo wrong bytes; exit 3; }')
        report = self.report(1, "staged", "landau")
        for text in ("**Failed**", "    wrong bytes", "| landau | passed |"):
            self.assertIn(text, report)

    def test_fails_if_no_device_is_used(self):
        self.assertIn("No device was used", self.report(1, "programs"))
        self.program("device_probe", "echo nothing here; exit 77")
        self.assertIn("    nothing here", self.report(1))
        self.assertFalse((self.folder / "calls").exists())

    def test_direct_is_not_forced_on_an_mpi_that_would_crash(self):
        self.program("device_probe", "echo 'device: any'; echo 'direct is possible: no'")
        self.assertIn("| direct | skipped", self.report(0, "direct", "landau"))
        self.assertFalse((self.folder / "calls").exists())

    def test_a_restart_that_differs_fails(self):
        for value in ("0.50001", "nan"):
            self.assertIn("| landau | **failed** |", self.report(1, "landau", RESTARTED=value))

    def test_a_benchmark_without_figures_fails(self):
        self.program("haloark-bench", "")
        self.assertIn("| benchmark | **failed** |", self.report(1, "benchmark"))

    def test_a_stage_that_hangs_fails(self):
        self.program("haloark-bench", "exec sleep 600")
        self.assertIn("1 s ran out", self.report(1, "benchmark", "--limit", 1))

    def test_a_signal_ends_it_and_what_it_runs(self):
        self.program("haloark-bench", "kill $(cut -d' ' -f4 /proc/$PPID/stat); exec sleep 600")
        self.assertIn("**Unfinished**", self.report(130, "benchmark", "staged"))
        self.assertFalse((self.folder / "calls").exists())

    def test_an_earlier_report_is_kept(self):
        first = self.report(0, "landau")
        self.assertNotIn("landau", self.report(0, "benchmark"))
        self.assertEqual((self.folder / "report.md.~1~").read_text(), first)

    def test_a_bundle_may_add_to_a_variable_that_is_not_set(self):
        with (self.bundle / "env.sh").open("a") as file:
            file.write("export SOME_PATH=here:$SOME_PATH\n")
        self.assertIn("**Passed**", self.report(0, "landau"))

    def test_refuses_bad_arguments(self):
        script = ROOT / "scripts/gpu-check"
        self.assert_refused(run(script, self.folder), "no env.sh")
        self.assert_refused(run(script, self.bundle, "bench"), '"bench"', "benchmark")
        self.assert_refused(run(script, self.bundle, "--limit", "soon"), "--limit")
        self.assert_refused(run(script, self.bundle, "--report", self.folder), "cannot write")


if __name__ == "__main__":
    unittest.main()
