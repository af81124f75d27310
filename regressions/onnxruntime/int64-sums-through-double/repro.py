# ReduceSum on int64
# out[0] is 9007201435779204, expected 9007201435779203; 1 of 1 elements outside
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
main (int64[16] x) => (int64[1] out) {
   out = ReduceSum(x)
}
""")
inputs = {'x': np.array([0, 6, -3, 9, 127, 16777215, 2, 2147483649, 1, 16777215, 4, -5, -3, 9007199254740991, -8, 3], "int64")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([9007201435779203], "int64")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
