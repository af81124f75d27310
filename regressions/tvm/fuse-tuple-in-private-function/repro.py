# FuseTIR: call, tuple
# InternalError: Check failed: (func_info_.global_name != "fused") is false
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys
from pathlib import Path

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Check failed' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

STORED = np.load(Path(__file__).with_name("arrays.npz"))

@I.ir_module
class Module:
    @R.function(private=True)
    def function1(x2: R.Tensor((3, 3), "float32"), x4: R.Tensor((4, 3, 7), "float32")):
        with R.dataflow():
            v5 = (x2, x4)
            R.output(v5)
        return (x2, v5)

    @R.function
    def main(x2: R.Tensor((3, 3), "float32"), x4: R.Tensor((4, 3, 7), "float32")):
        with R.dataflow():
            rfunction1 = Module.function1(x2, x4)
            v5 = rfunction1[1]
            v6 = v5[1]
            R.output(v6)
        return v6


inputs = {
    'x2': np.array([-21.25, -21.21875, 10.40625, 5.46875, 27.3125, 3.4160156, 0.6040039, 16.609375, -1.7509766], "float32").reshape(3, 3),
    'x4': STORED["a0"],
}
module = Module
module = relax.transform.LegalizeOps()(module)
module = relax.transform.AnnotateTIROpPattern()(module)
module = relax.transform.FuseOps()(module)
module = relax.transform.FuseTIR()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
