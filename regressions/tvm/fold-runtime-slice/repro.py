# FoldConstant: Slice on empty float32
# InternalError: Check failed: (it != functions.end()) is false: There is no definition of I.GlobalVar("shape_func")
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'There is no definition of I' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int64[1] x, float[1,0,1] y) => (float[1,0,1] out)
   <int64[1] k1 = {0}, int64[1] k2 = {5}, int64[1] k3 = {2}> {
   out = Slice(y, k1, k2, k3, x)
}
""")
inputs = {
    'x': np.array([2], "int64"),
    'y': np.array([], "float32").reshape(1, 0, 1),
}
module = from_onnx(model)
module = relax.transform.FoldConstant()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
