# constant_folding: Pad → Shape → Gather → Range → Sub on float32
# out[1] is -3, expected -2; 1 of 2 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[2,2,1] x, int64[6] y) => (int64[2] out)
   <int64[2] k1 = {-3,-2}, int64 k2 = {2}, int64 k3 = {1}, int64 k4 = {0}> {
   a = Pad(x, y, "")
   b = Shape(a)
   c = Gather(b, k2)
   d = Range(k4, c, k3)
   out = Sub(k1, d)
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2, 1),
    'y': np.array([2, 2, 0, 2, 0, 0], "int64"),
}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([-3, -2], "int64")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
