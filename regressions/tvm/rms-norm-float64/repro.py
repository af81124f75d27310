# nn.rms_norm on float64
# v7[0, 0, 0] is -0.88099805, expected -0.88099807; allowed -0.88099807062984792 to -0.88099807062983171; 1 of 1 elements outside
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
    def main(x6: R.Tensor((1,), "float64"), v5: R.Tensor((1, 1, 1), "float64")):
        v7 = R.nn.rms_norm(v5, x6, [-1])
        return v7


inputs = {
    'x6': np.array([-0.881], "float64"),
    'v5': np.array([1.511], "float64").reshape(1, 1, 1),
}
module = Module
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
results = [main(*(tvm.runtime.tensor(x) for x in inputs.values()))]
outputs = [y.numpy() if hasattr(y, "numpy") else np.array(y) for y in results]
actual = outputs[0]
expected = np.array([-0.8809980706298398], "float64").reshape(1, 1, 1)
np.testing.assert_allclose(actual, expected, rtol=1e-10, atol=1e-10, err_msg="wrong result")
