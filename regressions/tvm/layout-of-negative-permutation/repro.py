# ConvertLayout: permute_dims
# InternalError: Invalid layout @?
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Invalid layout' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R


@I.ir_module
class Module:
    @R.function
    def main(x15: R.Tensor((1, 1), "float32")):
        with R.dataflow():
            v16 = R.permute_dims(x15, axes=[-1, -2])
            R.output(v16)
        return v16


inputs = {'x15': np.array([1.686], "float32").reshape(1, 1)}
module = Module
module = relax.transform.ConvertLayout({'relax.nn.conv2d': ['NHWC', 'OHWI']})(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
