# ConvertLayout: strided_slice
# InternalError: Check failed: (updated_vars.binding_vars.count(var)) is false: Error: DataflowBlock Pass should not rewrite or delete any global-scope Var.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'DataflowBlock Pass should not rewrite or' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(v4: R.Tensor(("n", 1, 1), "float32")):
        n = T.int64()
        with R.dataflow():
            v5 = R.strided_slice(v4, [1, 0], [2, -100], [100, n])
            R.output(v5)
        return v5


inputs = {'v4': np.array([0.275, -1.065, 0.56, 1.756, -1.028, -1.826, -0.876], "float32").reshape(7, 1, 1)}
module = Module
module = relax.transform.ConvertLayout({'relax.nn.conv2d': ['NHWC', 'OHWI']})(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
