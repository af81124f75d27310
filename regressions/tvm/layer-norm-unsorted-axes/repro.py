# nn.layer_norm
# v8[0, 1] is 3.9778516, expected 8.9630861; allowed 8.9630602 to 8.96311205; 2 of 4 elements outside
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
    def main(x6: R.Tensor((2, 2), "float32"), x7: R.Tensor((2, 2), "float32"), v4: R.Tensor((2, 2), "float32")):
        v8 = R.nn.layer_norm(v4, x6, x7, [1, -2])
        return v8


inputs = {
    'x6': np.array([7.0, 3.0, 5.0, 2.0], "float32").reshape(2, 2),
    'x7': np.array([1.0, 1.0, 4.0, 3.0], "float32").reshape(2, 2),
    'v4': np.array([1.050701, 1.050701, -1.5201665, -1.1113307], "float32").reshape(2, 2),
}
module = Module
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
results = [main(*(tvm.runtime.tensor(x) for x in inputs.values()))]
outputs = [y.numpy() if hasattr(y, "numpy") else np.array(y) for y in results]
actual = outputs[0]
expected = np.array([7.9483204, 8.963086, -2.4923153, 1.3577414], "float32").reshape(2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
