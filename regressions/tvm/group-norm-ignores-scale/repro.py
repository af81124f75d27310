# nn.group_norm
# v15[0, 0, 2] is -0.68892181, expected 0.37150833; allowed 0.371506298 to 0.371510363; 3 of 3 elements outside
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
    def main(x13: R.Tensor((1, 1, 3), "float32"), x14: R.Tensor((3,), "float32")):
        v15 = R.nn.group_norm(x13, R.const([2.224, 2.702, 3.787], "float32"), x14, 1, -1, [1], scale=False)
        return v15


inputs = {
    'x13': np.array([-1.047, 1.77, -0.32], "float32").reshape(1, 1, 3),
    'x14': np.array([-0.879, -1.959, 0.752], "float32"),
}
module = Module
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
results = [main(*(tvm.runtime.tensor(x) for x in inputs.values()))]
outputs = [y.numpy() if hasattr(y, "numpy") else np.array(y) for y in results]
actual = outputs[0]
expected = np.array([-1.8683343, -0.58917415, 0.37150833], "float32").reshape(1, 1, 3)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
