# CombineParallelMatmul: matmul → add, matmul → add
# ValueError: In relax.add, the first input shape at dim 1 is T.int64(4) and the second input shape at dim 1 is T.int64(3), which are not broadcastable.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'and the second input shape at' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R


@I.ir_module
class Module:
    @R.function
    def main(x1: R.Tensor((2, 2), "float32"), x17: R.Tensor((2, 2), "float32"), x22: R.Tensor((2, 1), "float32"), v20: R.Tensor((2, 2), "float32"), v15: R.Tensor((2, 2), "float32")):
        v16 = R.matmul(x1, v15)
        v18 = R.add(v16, x17)
        v21 = R.matmul(x1, v20)
        v23 = R.add(v21, x22)
        return (v18, v23)


inputs = {
    'x1': np.array([-0.354, 0.703, -0.64, -0.04], "float32").reshape(2, 2),
    'x17': np.array([-0.693, 1.456, -0.93, -0.604], "float32").reshape(2, 2),
    'x22': np.array([3.864, 3.068], "float32").reshape(2, 1),
    'v20': np.array([28.331, 10.465, 18.559, -7.184], "float32").reshape(2, 2),
    'v15': np.array([-0.12, -0.946, 0.304, -0.712], "float32").reshape(2, 2),
}
module = Module
module = relax.transform.CombineParallelMatmul()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
