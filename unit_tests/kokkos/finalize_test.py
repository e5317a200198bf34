"""Objects that outlive Kokkos and MPI end quietly, or with one clear message."""

import unittest

from harness import BUILD, Test

PROGRAM = BUILD / "unit_tests/outlive_finalize"


class Finalize(Test):
    def test_idle_objects_end_quietly_and_a_background_save_is_finished(self):
        for first in ("kokkos", "mpi"):
            result = self.succeed(PROGRAM, first, "finished", self.folder / first, ranks=2)
            self.assertEqual([path.name for path in self.folder.iterdir()], [first])
            (self.folder / first).unlink()
            self.assertEqual(result.stderr, "")
            self.assertEqual(result.stdout, "refused: Kokkos has been finalized\n" * 2)

    def test_an_unfinished_exchange_gets_one_line(self):
        for first in ("kokkos", "mpi"):
            result = self.succeed(PROGRAM, first, "unfinished", self.folder / first, ranks=1)
            expected = "haloark: an operation was left unfinished: Kokkos has been finalized\n"
            self.assertEqual(result.stderr, expected)


if __name__ == "__main__":
    unittest.main()
