"""Format 1 is what its page says, and its sample file opens for ever."""

import unittest

import hark
import numpy as np
from harness import FORMAT_1, Test, drive


class Format1(Test):
    def assert_holds_every_kind(self, path):
        for ranks in (1, 2):
            result = drive("LoadsEveryKind", path, ranks=ranks)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        records = hark.read(path)
        self.assertEqual(records["step"].tolist(), [12])
        self.assertEqual(records["title"].tobytes(), b'Landau "damping"')
        self.assertEqual(records["seed"].ravel().tolist(), [0, 7, 14])
        self.assertEqual(records["state"].ravel().tolist(), [1, 2, 3])
        self.assertEqual((records["electrons/id"].ravel() - 2**60 - 1).tolist(), [*range(10, 40)])
        self.assertEqual(records["electrons/position"].shape, (30, 3))
        x, y = np.mgrid[-1:8, 0:4]
        self.assertEqual(records["u"][..., 0].tolist(), (100 * x + y).tolist())

    def test_the_sample_opens(self):
        self.assert_holds_every_kind(FORMAT_1)

    def test_so_does_what_is_written_today(self):
        self.assertEqual(drive("SavesEveryKind", self.folder / "new.hark", ranks=3).returncode, 0)
        self.assert_holds_every_kind(self.folder / "new.hark")


if __name__ == "__main__":
    unittest.main()
