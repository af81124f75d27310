# InlinePrivateFunctions: call, collapse_sum_to
# ValueError: relax.collapse_sum_to fails to match the axes because of unknown dim or symbolic shape. In this position the dim of data shape is n while the dim of target shape is n. If it is symbolic, c
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'fails to match the axes because' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function(private=True)
    def function1(x1: R.Tensor(("n",), "float32"), size: R.Shape(["n"])):
        n = T.int64()
        with R.dataflow():
            v2 = R.collapse_sum_to(x1, (n,))
            R.output(v2)
        return (v2,)

    @R.function
    def main(x1: R.Tensor(("n",), "float32")):
        n = T.int64()
        rfunction1 = Module.function1(x1, R.shape([n]))
        v2 = rfunction1[0]
        return v2


inputs = {'x1': np.array([3.817, 2.311, 2.304, 3.614, 2.752, 3.654], "float32")}
module = Module
module = relax.transform.InlinePrivateFunctions()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
