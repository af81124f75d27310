# Slice on float32, unless Slice has no axes
# InternalError: std::bad_alloc
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'InternalError' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int32[2] x, float[1,2,1] y) => (float[1,0,1] out)
   <int32[2] k1 = {1,-1}, int32[2] k2 = {3,0}> {
   out = Slice(y, k2, x, k1)
}
""")
inputs = {
    'x': np.array([1, 1], "int32"),
    'y': np.array([1.0, 2.0], "float32").reshape(1, 2, 1),
}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
