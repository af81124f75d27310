# lowering: nn.pixel_shuffle
# AttributeError: module 'tvm.topi.nn' has no attribute 'pixel_shuffle'
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'has no attribute' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R


@I.ir_module
class Module:
    @R.function
    def main(x10: R.Tensor((8, 1, 1), "float32")):
        v11 = R.nn.pixel_shuffle(x10, 2)
        return v11


inputs = {'x10': np.array([1.333, 2.911, 1.086, 2.296, 1.318, 1.016, 1.801, 3.172], "float32").reshape(8, 1, 1)}
module = Module
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
