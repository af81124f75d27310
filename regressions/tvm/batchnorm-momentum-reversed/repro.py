# BatchNormalization(training_mode) on float32
# out[0] is 0.1, expected 0.89999998; allowed 0.899998906 to 0.900001046; 1 of 1 elements outside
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
<ir_version: 7, opset_import: ["" : 14]>
main (float[1,1] x) => (float[1] out)
   <float[1] k1 = {1}, float[1] k2 = {1}, float[1] k3 = {1}, float[1] k4 = {1}> {
   a, out, b = BatchNormalization<training_mode = 1> (x, k1, k2, k3, k4)
}
""")
inputs = {'x': np.array([0.0], "float32").reshape(1, 1)}
module = from_onnx(model)
executable = tvm.compile(module, "llvm")
main = relax.VirtualMachine(executable, tvm.cpu())["main"]
results = [main(*(tvm.runtime.tensor(x) for x in inputs.values()))]
outputs = [y.numpy() if hasattr(y, "numpy") else np.array(y) for y in results]
actual = outputs[0]
expected = np.array([0.9], "float32")
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
