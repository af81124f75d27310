# ConvertLayout: strided_slice → match_cast → subtract
# InternalError: Check failed: (it != this->var_arg_map_.end()) is false: Var v10 is not defined
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'is not defined' in repr(e) else 125)
import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Module:
    @R.function
    def main(v6: R.Tensor((), "float32"), v2: R.Tensor(("n", 2), "float32")):
        n = T.int64()
        with R.dataflow():
            v10 = R.strided_slice(v2, [-1, 0], [2, n], [0, -2], strides=[-2, -1])
            v11 = R.match_cast(v10, R.Tensor((1, 1), "float32"))
            v12 = R.subtract(v11, v6)
            R.output(v12)
        return v12


inputs = {
    'v6': np.array(0.24661429, "float32"),
    'v2': np.array([0.0, 5.0, 0.0, -9.0], "float32").reshape(2, 2),
}
module = Module
module = relax.transform.ConvertLayout({'relax.nn.conv2d': ['NHWC', 'OHWI']})(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
