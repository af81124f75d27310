# lowering: shape_of → reshape
# AssertionError in reshape_call_te (manipulate.py:42): assert isinstance(tgt_shape, ShapeExpr)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R


@I.ir_module
class Module:
    @R.function
    def main(x10: R.Tensor((1, 1, 1), "float32"), v8: R.Tensor((1, 1, 1), "float32")):
        v11 = R.shape_of(x10)
        v12 = R.reshape(v8, v11)
        return v12


inputs = {
    'x10': np.array([-0.022], "float32").reshape(1, 1, 1),
    'v8': np.array([1.7453333], "float32").reshape(1, 1, 1),
}
module = Module
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
