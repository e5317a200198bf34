"""SPECFEM's kernels in every generation, and how `compare` judges them."""

import unittest

import hark
import numpy as np
from harness import HALOARK, SAMPLES, Test, expected, needs_adios2, needs_samples, run
from records import read_all

GENERATIONS = ["adios1_old_mpi.bp", "adios1_new_mpi.bp", "adios2_new_bp5.bp"]
KAPPA = "kappa_kl_crust_mantle"


@needs_adios2
class Kernels(Test):
    def write(self, name, **kernels):
        arrays = {key: values.astype("f4").reshape(-1, 1) for key, values in kernels.items()}
        return self.convert(hark.write(self.folder / "k.hark", arrays), name, "--to", "specfem")

    @needs_samples
    def test_each_generation_has_its_known_values(self):
        for name, ranks in zip(GENERATIONS, (2, 4, None)):
            found = self.inspect(SAMPLES / "specfem" / name, ranks=ranks)
            known = expected(f"specfem/{name}")["kernels"]
            self.assertEqual(set(found), set(known))
            for kernel in known:
                self.assert_statistics(found[kernel], known[kernel])

    @needs_samples
    def test_a_round_trip_keeps_each_writers_block(self):
        sample = SAMPLES / "specfem/adios1_new_mpi.bp"
        again = self.convert(self.convert(sample, "k.hark"), "k.bp", "--to", "specfem", ranks=2)
        self.succeed(HALOARK, "compare", "--reference", sample, "--kernels", again)
        blocks = [
            2000 * (rank + 1) + np.arange(size) / 4 for rank, size in enumerate((375, 250, 125))
        ]
        saved = self.convert(again, "again.hark")
        np.testing.assert_array_equal(read_all(saved)[KAPPA], np.concatenate(blocks))
        self.assertEqual(saved.read_bytes(), (self.folder / "k.hark").read_bytes())

    @needs_samples
    def test_a_cut_file_gives_one_error(self):
        whole = (SAMPLES / "specfem/adios1_new_mpi.bp").read_bytes()
        (self.folder / "cut.bp").write_bytes(whole[:-100])
        self.assert_refused(run(HALOARK, "inspect", self.folder / "cut.bp", ranks=2), "cut.bp")

    def test_a_zeroed_negated_or_permuted_kernel_fails(self):
        kernel = np.arange(1.0, 251.0)
        reference = self.write("reference.bp", good=kernel, tried=kernel)
        compare = [HALOARK, "compare", "--reference", reference, "--kernels"]
        for changed in (0 * kernel, -kernel, kernel[::-1], 0.9 * kernel, kernel + np.nan):
            tried = self.write("tried.bp", good=kernel, tried=changed)
            self.assert_exits(1, *compare, tried, ranks=2)
        self.succeed(*compare, tried, "--kernel-names", "good")
        self.assert_exits(2, *compare, tried, "--kernel-names", "good,missing")

        near = self.write("near.bp", good=kernel, tried=1.002 * kernel)
        row = next(
            line for line in self.succeed(*compare, near).stdout.splitlines() if "tried" in line
        )
        self.assertAlmostEqual(float(row.split()[3]), 2 * np.log(1.002), places=6)
        self.assert_exits(1, *compare, near, "--tolerance", "0.001")


if __name__ == "__main__":
    unittest.main()
