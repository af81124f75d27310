# lowering: nn.instance_norm
# IndexError: Index -1 out of bounds 3
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'out of bounds' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R


@I.ir_module
class Module:
    @R.function
    def main(x1: R.Tensor((1, 1, 1), "float32"), x14: R.Tensor((1,), "float32"), x15: R.Tensor((1,), "float32")):
        v16 = R.nn.instance_norm(x1, x14, x15, -1, [1])
        return v16


inputs = {
    'x1': np.array([-5.0], "float32").reshape(1, 1, 1),
    'x14': np.array([1.0], "float32"),
    'x15': np.array([-6.0], "float32"),
}
module = Module
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
