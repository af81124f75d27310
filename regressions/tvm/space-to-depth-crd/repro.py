# SpaceToDepth(mode=CRD) on int32
# out[0, 1, 0, 0] is 5, expected 2; 6 of 8 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 14, opset_import: ["" : 28]>
main (int32[1,2,2,2] x) => (int32[1,8,1,1] out) {
   out = SpaceToDepth<blocksize = 2, mode = "CRD"> (x)
}
""")
inputs = {'x': np.array([1, 2, 3, 4, 5, 6, 7, 8], "int32").reshape(1, 2, 2, 2)}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
results = [main(*(tvm.runtime.tensor(x) for x in inputs.values()))]
outputs = [y.numpy() if hasattr(y, "numpy") else np.array(y) for y in results]
actual = outputs[0]
expected = np.array([1, 2, 3, 4, 5, 6, 7, 8], "int32").reshape(1, 8, 1, 1)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
