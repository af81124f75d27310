# shape_infer: Col2Im → Expand → Size on int64
# out is 9, expected 108; 1 of 1 elements outside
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
<ir_version: 8, opset_import: ["" : 18]>
main (int64[1,3,3] x) => (int64 out)
   <int64[2] k1 = {3,3}, int64[2] k2 = {1,3}, int64[4] k3 = {3,4,1,1}> {
   a = Col2Im(x, k1, k2)
   b = Expand(a, k3)
   out = Size(b)
}
""")
inputs = {'x': np.array([1, 3, 1, -2, -9, 1, -1, 3, 6], "int64").reshape(1, 3, 3)}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array(108, "int64")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
