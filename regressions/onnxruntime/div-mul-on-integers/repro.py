# DivMulFusion: Div → Mul on int64
# out[2] is -1, expected 0; 2 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int64[4] x) => (int64[4] out)
   <int64[4] k1 = {0,-2,3,-8}, int64 k2 = {1}> {
   a = Div(k2, x)
   out = Mul(a, k1)
}
""")
inputs = {'x': np.array([-3, -3, -2, -2], "int64")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['DivMulFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([0, 0, 0, 0], "int64")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
