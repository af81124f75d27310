# Pad on float8_e4m3fnuz, unless Pad has no constant_value
# out[0, 0, 0] is 1, expected 2; 3 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import ml_dtypes  # comes with onnx, and teaches numpy more dtypes
import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float8e4m3fnuz[2,2,1] x) => (float8e4m3fnuz[2,2,1] out)
   <float8e4m3fnuz k1 = {72}, int64[6] k2 = {1,1,0,-1,-1,0}> {
   out = Pad(x, k2, k1)
}
""")
inputs = {'x': np.array([9.0, 0.0, 1.0, 5.0], "float8_e4m3fnuz").reshape(2, 2, 1)}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
results = [main(*(tvm.runtime.tensor(x) for x in inputs.values()))]
outputs = [y.numpy() if hasattr(y, "numpy") else np.array(y) for y in results]
actual = outputs[0]
expected = np.array([2.0, 2.0, 2.0, 9.0], "float64").reshape(2, 2, 1)
np.testing.assert_array_equal(actual.astype(float), expected, err_msg="wrong result")
