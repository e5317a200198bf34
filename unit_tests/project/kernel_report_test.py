"""The kernel report reads each compiler's figures, and counts along the right paths."""

import sys
import unittest

from harness import ROOT

sys.path.insert(0, str(ROOT / "scripts"))
from kernel_report import by_functor, cuda_kernels, hip_kernels, row_of, too_slow, with_scratch

# void launch<haloark::detail::CopyWords<int>, float>()
SYMBOL = "_Z6launchIN7haloark6detail9CopyWordsIiEEfEvv"
PTXAS = f"""
ptxas info    : Compiling entry function '_Z5otherv' for 'sm_90'
    64 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 8 registers
ptxas info    : Compiling entry function '{SYMBOL}' for 'sm_90'
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 48 registers
"""
SASS = f"""code for sm_90
Function : _Z5otherv
Function : {SYMBOL}
"""
WORD = ["LD.E.128 R4, [R2]"] * 4 + ["@P0 ST.E.128 [R2], R4"] * 4
DIVIDE = "IMAD.HI.U32 R1, R2, R3, RZ"


def sass(*loops):
    """Each loop is reached by a branch over the ones before it."""
    lines = []
    for loop in loops:
        first = len(lines) + 1
        after = first + len(loop) + 2
        lines += [f"@P0 BRA {16 * after:#x}", *loop, f"@P1 BRA {16 * first:#x}", "EXIT"]
    lines.append("EXIT")
    return SASS + "".join(f"/*{16 * at:04x}*/ {line} ;\n" for at, line in enumerate(lines))


GCN = f"""\t.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
{SYMBOL}: ; a comment
\ts_branch .LBB0_2
\tv_mov_b32 v1, 0
.LBB0_2:
\tv_mov_b32 v0, 0
\tflat_store_dwordx4 v[0:1], v[2:5]
\ts_cbranch_scc1 .LBB0_2
\ts_endpgm
\t.section .rodata
amdhsa.kernels:
  - .agpr_count: 0
    .private_segment_fixed_size: 288
    .symbol: {SYMBOL}.kd
    .vgpr_count: 40
    .vgpr_spill_count: 2
"""


def report(kernels):
    groups = by_functor(kernels)
    return [row_of(*key, variants) for key, variants in groups.items()], with_scratch(groups)


class KernelReport(unittest.TestCase):
    def test_cuda(self):
        listed = [DIVIDE] * 40 + ["LD.E R1, [R2]"] * 4 + WORD
        kernels = cuda_kernels(PTXAS, sass(WORD, listed, [DIVIDE] * 20 + WORD, [DIVIDE, *WORD]))
        row = "| `CopyWords<int>` | sm_90 | 48 | 0 | 0 | 110 | 3 | 14 | 8 |"
        self.assertEqual(report(kernels), ([row], []))
        self.assertEqual(too_slow(by_functor(kernels)), [])

    def test_a_long_loop_is_too_slow_and_so_is_one_that_stores_between_its_loads(self):
        in_turn = [DIVIDE] + ["LD.E R1, [R2]", "LD.E R4, [R1]", "ST.E [R2], R4"] * 4
        kernels = cuda_kernels(PTXAS, sass(WORD, in_turn, [DIVIDE] * 160 + WORD))
        slow = ["CopyWords<int>, listed", "CopyWords<int>, strided"]
        self.assertEqual(too_slow(by_functor(kernels)), slow)

    def test_hip(self):
        row = "| `CopyWords<int>` | gfx90a | 40 | 288 | 2 | 6 |  |  |  |"
        self.assertEqual(report(hip_kernels(GCN)), ([row], ["CopyWords<int> on gfx90a"]))

    def test_a_missing_figure_is_not_zero(self):
        with self.assertRaisesRegex(SystemExit, "spill stores"):
            cuda_kernels(PTXAS.replace("spill stores", "spilt"), "")


if __name__ == "__main__":
    unittest.main()
