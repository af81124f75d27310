# full_like on bool
# v2[0, 0, 0] is False, expected True; 1 of 1 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R


@I.ir_module
class Module:
    @R.function
    def main(x1: R.Tensor((1, 1, 1), "bool")):
        v2 = R.full_like(x1, R.const(0.354, "float32"))
        return v2


inputs = {'x1': np.array([False], "bool").reshape(1, 1, 1)}
module = Module
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
results = [main(*(tvm.runtime.tensor(x) for x in inputs.values()))]
outputs = [y.numpy() if hasattr(y, "numpy") else np.array(y) for y in results]
actual = outputs[0]
expected = np.array([True], "bool").reshape(1, 1, 1)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
