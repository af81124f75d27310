# CombineParallelMatmul: Add → MatMul on float32
# ValueError: In relax.split, the input axis 1 is out of range. The input tensor has 1 dimensions, so axis should be in range [-1, 1).
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'so axis should be in range' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1] x, float[1,1] y, float[1,1] z) => (float[1] out) {
   a = Add(y, z)
   out = MatMul(x, a)
}
""")
inputs = {
    'x': np.array([1.0], "float32"),
    'y': np.array([1.0], "float32").reshape(1, 1),
    'z': np.array([1.0], "float32").reshape(1, 1),
}
module = from_onnx(model)
module = relax.transform.ExpandMatmulOfSum()(module)
module = relax.transform.CombineParallelMatmul()(module)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
main(*(tvm.runtime.tensor(x) for x in inputs.values()))
