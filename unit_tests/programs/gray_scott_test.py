"""haloark-gray-scott writes rdbench's files and report."""

import json
import unittest

import numpy as np
from harness import BUILD, HALOARK, SAMPLES, Test, expected, needs_samples, run

PROGRAM = BUILD / "bin/haloark-gray-scott"


def modelled_v(nx, ny, steps):
    u, v = np.ones((ny, nx)), np.zeros((ny, nx))
    v[ny // 2 - 3 : ny // 2 + 3, nx // 2 - 3 : nx // 2 + 3] = 0.7

    def laplacian(a):
        return sum(np.roll(a, shift, axis) for shift in (1, -1) for axis in (0, 1)) - 4 * a

    for _ in range(steps):
        w = u * v * v
        du = 0.1 * laplacian(u) - w + 0.04 * (1 - u)
        dv = 0.05 * laplacian(v) + w - (0.04 + 0.06075) * v
        u, v = u + 0.2 * du, v + 0.2 * dv
    return v


class GrayScott(Test):
    @needs_samples
    def test_files_and_report_match_rdbench(self):
        common = "--steps 200 --interval 100 --nosync "
        for layout, flags in (
            ("canonical", "--sz-tile-x 16 --sz-tile-y 8 --init-output --io-field both"),
            (
                "log",
                "--sz_tile_x 16 --sz_tile_y 8 --init_output --io_field both"
                " --file_layout log --collective",
            ),
        ):
            ours, theirs = self.folder / layout, SAMPLES / "rdbench" / layout
            ours.mkdir()
            result = self.succeed(PROGRAM, *(common + flags).split(), "-o", ours / "o_", ranks=6)
            names = sorted(path.name for path in theirs.glob("*.bin"))
            self.assertNotEqual(names, [])
            self.assertEqual(sorted(path.name for path in ours.iterdir()), names)
            for name in names:
                found, known = np.fromfile(ours / name), np.fromfile(theirs / name)
                np.testing.assert_allclose(found, known, rtol=0, atol=1e-12)

            report, known = (
                json.loads(result.stdout),
                json.loads((theirs / "report.json").read_text()),
            )
            self.assertEqual(list(report), list(known))
            varying = ("Time", "Percentage", "Bandwidth", "output")
            for key in (key for key in known if not any(word in key for word in varying)):
                self.assertEqual(report[key], known[key], key)

    @needs_samples
    def test_the_command_reads_both_layouts(self):
        name = "o_v-32x24-16x8-000002.bin"
        canonical, log = SAMPLES / "rdbench/canonical" / name, SAMPLES / "rdbench/log" / name
        known = expected(f"rdbench/log/{name}")["field_as_y_x"]
        self.assert_statistics(self.inspect(log, "--layout", "log", ranks=3)["v"], known)
        self.succeed(HALOARK, "compare", canonical, log, "--layout", "canonical,log")
        self.assert_exits(1, HALOARK, "compare", canonical, log, "--layout", "log")
        self.assert_refused(run(HALOARK, "inspect", log), "--layout")

    def test_it_follows_the_model_and_leaves_no_old_tail(self):
        prefix = self.folder / 'a "b" '
        path = self.folder / 'a "b" v-18x7-9x7-000001.bin'
        path.write_bytes(bytes(5000))
        flags = [
            "--nr_tiles_x",
            "2",
            "--sz_tile_x",
            "9",
            "--sz_tile_y",
            "7",
            "-s",
            "25",
            "-i",
            "10",
            "--overwrite",
        ]
        report = json.loads(self.succeed(PROGRAM, *flags, "--output", prefix, ranks=2).stdout)
        self.assertEqual((report["output"], report["nrFiles"]), (str(prefix), 2))
        np.testing.assert_allclose(
            np.fromfile(path), modelled_v(18, 7, 20).ravel(), rtol=0, atol=1e-12
        )

    def test_an_earlier_run_is_replaced_only_on_request_and_then_whole(self):
        def contents():
            return {path.name: path.read_bytes() for path in self.folder.iterdir()}

        command = [PROGRAM, "--sz-tile-x", 8, "--sz-tile-y", 4, "-i", 1, "-o", self.folder / "o_"]
        self.succeed(*command, "-s", 2, ranks=2)
        self.succeed(*command, "-s", 1, "--io-field", "u", ranks=2)
        before = contents()
        again = [*command, "-s", 1, "--param-k", 0.1]
        self.assert_refused(run(*again, ranks=2), "o_v-8x8-8x4-000000.bin", "--overwrite")
        self.assertEqual(contents(), before)
        self.succeed(*again, "--overwrite", ranks=2)
        kept = {name: before[name] == data for name, data in contents().items()}
        self.assertEqual(kept, {"o_u-8x8-8x4-000000.bin": True, "o_v-8x8-8x4-000000.bin": False})

    def test_refuses_bad_flags(self):
        for flags, phrase in (
            (["--nr-tiles-x", "3"], "--nr-tiles-x"),
            (["--param-dt", "6"], "--param-dt"),
            (["-o", self.folder / "missing/o_"], "missing"),
        ):
            self.assert_refused(run(PROGRAM, *flags, ranks=2), phrase)


if __name__ == "__main__":
    unittest.main()
