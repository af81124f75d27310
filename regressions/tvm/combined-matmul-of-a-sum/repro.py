# CombineParallelMatmul: add → matmul
# TypeError: Cannot treat type `ir.PrimType` as type `relax.TensorType`
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Cannot treat type' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R


@I.ir_module
class Module:
    @R.function
    def main(x1: R.Tensor(("n", "n", 2), "float32"), x2: R.Tensor((2, 1), "float32")):
        v3 = R.add(R.const([[0.727, -1.081, 0.952, -1.099, -1.858, -0.702], [0.48, -0.826, -0.32, 0.762, 0.63, 1.281]], "float32"), x2)
        v4 = R.matmul(x1, v3)
        return v4


inputs = {
    'x1': np.array([0.143, -0.537, 0.874, 0.189, -0.557, 0.565, 0.209, -0.856, -0.016, 0.325, -0.269, 0.179, 0.971, 0.731, -0.157, 0.042, -0.749, 0.683], "float32").reshape(3, 3, 2),
    'x2': np.array([-10.886, 0.625], "float32").reshape(2, 1),
}
module = Module
module = relax.transform.ExpandMatmulOfSum()(module)
module = relax.transform.CombineParallelMatmul()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
