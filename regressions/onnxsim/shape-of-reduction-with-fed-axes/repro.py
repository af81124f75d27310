# constant_folding: ReduceSum → Shape on float32, unless ReduceSum has no axes
# out[0] is 1, expected 2; 1 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxsim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int64[2] x, float[2,1,1,1] y) => (int64[4] out) {
   a = ReduceSum(y, x)
   out = Shape(a)
}
""")
inputs = {
    'x': np.array([1, 3], "int64"),
    'y': np.array([1.0, 2.0], "float32").reshape(2, 1, 1, 1),
}
optimised, _ = onnxsim.simplify(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([2, 1, 1, 1], "int64")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
