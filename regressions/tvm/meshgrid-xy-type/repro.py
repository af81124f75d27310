# importer: meshgrid, minimum
# DiagnosticError: In relax.minimum, the first input shape at dim 1 is T.int64(2) and the second input shape at dim 0 is T.int64(3), which are not broadcastable.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault("TVM_BACKTRACE", "1")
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
    def main(x7: R.Tensor((3,), "float32"), x8: R.Tensor((2,), "float32"), x9: R.Tensor((2,), "float32"), x15: R.Tensor((3, 2), "float32")):
        v10 = R.meshgrid((x7, x8, x9), indexing="xy")
        v11 = v10[2]
        v16 = R.minimum(v11, x15)
        return v16


inputs = {
    'x7': np.array([0.0, 9.0, -1.0], "float32"),
    'x8': np.array([4.0, -4.0], "float32"),
    'x9': np.array([1.0, 8.0], "float32"),
    'x15': np.array([-8.0, -7.0, 5.0, 2.0, -1.0, -3.0], "float32").reshape(3, 2),
}
module = Module
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
