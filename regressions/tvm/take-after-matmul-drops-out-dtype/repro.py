# ReorderTakeAfterMatmul: take → matmul on int32
# v18 is float16, expected float32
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
    def main(x16: R.Tensor((1,), "int32"), v15: R.Tensor((1, 1, 4), "float16")):
        v17 = R.take(R.const([[17.33, 17.94, 25.83, -4.914], [-8.26, -29.1, 12.71, -28.73], [23.78, -28.97, -21.81, 3.137], [-26.62, -0.948, -21.2, 3.445]], "float16"), x16, axis=1)
        v18 = R.matmul(v15, v17, out_dtype="float32")
        return v18


inputs = {
    'x16': np.array([3], "int32"),
    'v15': np.array([-17.27, -17.27, 4.74, -30.48], "float16").reshape(1, 1, 4),
}
module = Module
module = relax.transform.ReorderTakeAfterMatmul()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
results = [main(*(tvm.runtime.tensor(x) for x in inputs.values()))]
outputs = [y.numpy() if hasattr(y, "numpy") else np.array(y) for y in results]
actual = outputs[0]
assert actual.dtype == 'float32', f"wrong result: {actual.dtype}"
