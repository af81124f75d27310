# ConvertLayout: stack
# IndexError: Index -1 out of bounds 4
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
    def main(x1: R.Tensor((1, 1, 1), "float32")):
        with R.dataflow():
            v10 = R.stack((x1,), 3)
            R.output(v10)
        return v10


inputs = {'x1': np.array([1.491], "float32").reshape(1, 1, 1)}
module = Module
module = relax.transform.ConvertLayout({'relax.nn.conv2d': ['NHWC', 'OHWI']})(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
