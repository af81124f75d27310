# InlinePrivateFunctions: call, linear
# InternalError: Check failed: (slot->value_computed) is false: PrimExpr T.int64(16) * n in function I.GlobalVar("main") has not been computed
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys
from pathlib import Path

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'has not been computed' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

STORED = np.load(Path(__file__).with_name("arrays.npz"))

@I.ir_module
class Module:
    @R.function(private=True)
    def function1(v4: R.Tensor((8, 2, 17), "int16"), v8: R.Tensor((8, 2, 17), "int16"), v2: R.Tensor(("n", 6), "float32"), x12: R.Tensor((4, 6), "float32"), x13: R.Tensor((4,), "float32"), x15: R.Tensor((3, 6, 4, 9), "float32"), x1: R.Tensor(("n", 6), "float32"), size: R.Shape(["n"])):
        with R.dataflow():
            v14 = R.linear(v2, x12, bias=x13)
            R.output(v14)
        return (v4, v14, x15)

    @R.function
    def main(x1: R.Tensor((3, 6), "float32"), x12: R.Tensor((4, 6), "float32"), x13: R.Tensor((4,), "float32"), x15: R.Tensor((3, 6, 4, 9), "float32"), v8: R.Tensor((8, 2, 17), "int16"), v4: R.Tensor((8, 2, 17), "int16"), v2: R.Tensor((3, 6), "float32")):
        rfunction1 = Module.function1(v4, v8, v2, x12, x13, x15, x1, R.shape([3]))
        v14 = rfunction1[1]
        return v14


inputs = {
    'x1': np.array([8.0, 3.0, 8.0, 5.0, 4.0, 7.0, 9.0, 8.0, 3.0, 1.0, 9.0, 2.0, 1.0, 6.0, 1.0, 7.0, 6.0, 1.0], "float32").reshape(3, 6),
    'x12': np.array([7.0, 4.0, 7.0, 7.0, 2.0, 2.0, 2.0, 5.0, 9.0, 9.0, 7.0, 1.0, 5.0, 9.0, 8.0, 4.0, 6.0, 3.0, 8.0, 3.0, 3.0, 6.0, 4.0, 1.0], "float32").reshape(4, 6),
    'x13': np.array([3.0, -2.0, 0.0, -4.0], "float32"),
    'x15': STORED["a0"],
    'v8': STORED["a1"],
    'v4': STORED["a2"],
    'v2': np.array([0.98935825, 0.14112, 0.98935825, -0.9589243, -0.7568025, 0.6569866, 0.4121185, 0.98935825, 0.14112, 0.84147096, 0.4121185, 0.9092974, 0.84147096, -0.2794155, 0.84147096, 0.6569866, -0.2794155, 0.84147096], "float32").reshape(3, 6),
}
module = Module
module = relax.transform.FuseTransposeMatmul()(module)
module = relax.transform.InlinePrivateFunctions()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
