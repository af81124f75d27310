# AdjustMatmulOrder: matmul → matmul
# TypeError: Binary operators must have the same datatype for both operands. However, R.matmul(gv, x21, out_dtype=None) uses datatype T.float16 on the LHS (Type of R.Tensor((1, 1, 2), dtype="float16")),
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Binary operators must have the same' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R


@I.ir_module
class Module:
    @R.function
    def main(x21: R.Tensor((2, 1), "float32"), v13: R.Tensor((1, 1, 5), "float16")):
        v20 = R.matmul(v13, R.const([[[1.957, -0.899], [0.997, 0.982], [-0.803, 1.3], [1.444, -1.926], [1.235, -0.372]]], "float16"), out_dtype="float32")
        v22 = R.matmul(v20, x21)
        return v22


inputs = {
    'x21': np.array([-3.868, 19.842], "float32").reshape(2, 1),
    'v13': np.array([0.925, -0.365, -0.554, -0.053, -0.349], "float16").reshape(1, 1, 5),
}
module = Module
module = relax.transform.AdjustMatmulOrder()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
