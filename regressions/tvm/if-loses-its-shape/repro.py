# ReorderTakeAfterMatmul: if → abs
# InternalError: CodeGenVM cannot emit this Relax operator directly. Run the appropriate lowering pass, or route the operator to an external codegen before VM codegen.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'or route the operator to an' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R


@I.ir_module
class Module:
    @R.function
    def main(x1: R.Tensor(("n",), "float32"), x2: R.Tensor((), "bool"), x3: R.Tensor(("n",), "float32")):
        if x2:
            v4 = R.maximum(x1, x3)
        else:
            v4 = x1
        v5 = R.abs(v4)
        return v5


inputs = {
    'x1': np.array([7.0, 7.0, 7.0, 8.0, 1.0, 7.0, 8.0], "float32"),
    'x2': np.array(False, "bool"),
    'x3': np.array([-4.0, 7.0, 0.0, -1.0, 6.0, -3.0, 7.0], "float32"),
}
module = Module
module = relax.transform.ReorderTakeAfterMatmul()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
