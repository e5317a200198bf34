"""Each format is what its page says, and its sample file opens for ever."""

import shutil
import unittest

import numpy as np
from harness import FORMAT_1, FORMAT_2, HAS_BLOSC, Test, drive
from records import read_all


class Formats(Test):
    def assert_holds_every_kind(self, path):
        for ranks in (1, 2):
            result = drive("LoadsEveryKind", path, ranks=ranks)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        records = read_all(path)
        self.assertEqual(records["step"].tolist(), 12)
        self.assertEqual(records["title"].tobytes(), b'Landau "damping"')
        self.assertEqual(records["seed"].tolist(), [0, 7, 14])
        self.assertEqual(records["state"].tolist(), [1, 2, 3])
        self.assertEqual((records["electrons/id"] - 2**60 - 1).tolist(), [*range(10, 40)])
        self.assertEqual(records["electrons/position"].shape, (30, 3))
        x, y = np.mgrid[-1:8, 0:4]
        self.assertEqual(records["u"].tolist(), (100 * x + y).tolist())
        return records

    def assert_holds_a_level_too(self, path):
        level = self.assert_holds_every_kind(path)["f"]
        self.assertEqual(level.shape, (288, 2, 3))
        cells = np.arange(288)
        expected = np.where(cells % 8 < 6, cells // 8, -1)
        self.assertTrue((level.filled(-1) == expected[:, None, None]).all())

    def test_the_samples_open(self):
        self.assert_holds_every_kind(FORMAT_1)
        self.assert_holds_a_level_too(FORMAT_2)

    def test_so_does_what_is_written_today(self):
        path = self.folder / "new.hark"
        for mode in ["", "parts"] + ["compress", "parts,compress"] * HAS_BLOSC:
            result = drive("SavesEveryKind", path, ranks=3, HALOARK_TEST_MODE=mode)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
            self.assert_holds_a_level_too(path)

    def test_a_series_of_both_formats_resumes_and_prunes(self):
        shutil.copy(FORMAT_1, self.folder / "step-000012.hark")
        shutil.copy(FORMAT_1, self.folder / "step-000011.hark")
        for step, mode in [(13, "parts"), (14, "")]:
            result = drive("AddsToASeries", self.folder, ranks=2, HALOARK_TEST_MODE=mode)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
            names = sorted(file.name for file in self.folder.iterdir())
            self.assertEqual(names, [f"step-{kept:06}.hark" for kept in (step - 1, step)])


if __name__ == "__main__":
    unittest.main()
