# lowering: strided_slice on int32
# InternalError: Check failed: axis < src_tensor_dim (-2 vs. 2)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Check failed' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(v2: R.Tensor(("n", 1), "int32")):
        n = T.int64()
        v7 = R.strided_slice(v2, [-2], [-100], [n])
        return v7


inputs = {'v2': np.array([81, 25, 49, 16, 16, 36, 4], "int32").reshape(7, 1)}
module = Module
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
