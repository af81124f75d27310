# Cast → Cast on float32
# out[3] is True, expected False; 1 of 4 elements outside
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
main (float[4] x) => (bool[4] out) {
   a = Cast<to = 3> (x)
   out = Cast<to = 9> (a)
}
""")
inputs = {'x': np.array([1.3524077, -2.3402143, -2.8203914, 0.97588617], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([True, True, True, False], "bool")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
