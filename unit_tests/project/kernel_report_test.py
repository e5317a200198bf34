"""The kernel report reads each compiler's figures, and counts along the right paths."""

import sys
import unittest

from harness import ROOT

sys.path.insert(0, str(ROOT / "scripts"))
from kernel_report import by_functor, cuda_kernels, hip_kernels, row_of, with_scratch

# void launch<haloark::detail::CopyMany<int>, float>()
SYMBOL = "_Z6launchIN7haloark6detail8CopyManyIiEEfEvv"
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
/*0000*/ @P0 EXIT ;
/*0010*/ MOV R1, R2 ;
/*0020*/ @!P1 BRA 0x50 ;
/*0030*/ STG.E.64 [R2], R4 ;
/*0040*/ EXIT ;
/*0050*/ STG.E.128 [R2], R4 ;
/*0060*/ MOV R1, R2 ;
/*0070*/ BRA 0x10 ;
"""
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
        row = "| `CopyMany<int>` | sm_90 | 48 | 0 | 0 | 8 | 4 | 5 |"
        self.assertEqual(report(cuda_kernels(PTXAS, SASS)), ([row], []))

    def test_hip(self):
        row = "| `CopyMany<int>` | gfx90a | 40 | 288 | 2 | 6 | 3 | 3 |"
        self.assertEqual(report(hip_kernels(GCN)), ([row], ["CopyMany<int> on gfx90a"]))

    def test_a_missing_figure_is_not_zero(self):
        with self.assertRaisesRegex(SystemExit, "spill stores"):
            cuda_kernels(PTXAS.replace("spill stores", "spilt"), "")


if __name__ == "__main__":
    unittest.main()
