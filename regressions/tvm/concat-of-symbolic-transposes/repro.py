# ReorderPermuteDimsAfterConcat: permute_dims, permute_dims → concat → matmul
# InternalError: Check failed: (CanProveDivisible(info.padding_factor, divisor)) is false: The padding factor (n + T.int64(2)) * T.int64(2) is not divisible by n + T.int64(2) for the split sym.IterSplit
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'is not divisible by n' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R


@I.ir_module
class Module:
    @R.function
    def main(x4: R.Tensor((2, 1, 2), "float32"), x5: R.Tensor((2, "n", 2), "float32"), x7: R.Tensor((2, 2, 2), "float32")):
        with R.dataflow():
            v6 = R.permute_dims(x5, axes=[0, -1, -2])
            v8 = R.permute_dims(x7, axes=[0, -1, -2])
            v9 = R.concat((v6, v8), axis=-1)
            v10 = R.matmul(x4, v9)
            R.output(v10)
        return v10


inputs = {
    'x4': np.array([-2.0, 4.0, 6.0, 1.0], "float32").reshape(2, 1, 2),
    'x5': np.array([6.0, 7.0, 2.0, 4.0, 3.0, 4.0, 4.0, 8.0, 1.0, 8.0, 1.0, 6.0, 8.0, 6.0, 7.0, 9.0, 7.0, 9.0, 5.0, 7.0, 2.0, 2.0, 8.0, 4.0, 8.0, 3.0, 7.0, 1.0, 4.0, 9.0, 3.0, 2.0], "float32").reshape(2, 8, 2),
    'x7': np.array([-1.0, -6.0, 5.0, -9.0, -8.0, 4.0, 8.0, 6.0], "float32").reshape(2, 2, 2),
}
module = Module
module = relax.transform.ReorderPermuteDimsAfterConcat()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
