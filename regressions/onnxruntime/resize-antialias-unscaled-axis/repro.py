# Resize(mode=linear, antialias) on float32
# out[0, 0, 0, 1] is 2, expected 1.7; allowed 1.69998283 to 1.70001726; 4 of 8 elements outside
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
<ir_version: 8, opset_import: ["" : 18]>
main (float[1,1,2,2] x) => (float[1,1,4,2] out)
   <float[4] k1 = {1,1,2,1.25}> {
   out = Resize<mode = "linear", antialias = 1> (x, "", k1)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 1, 2, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([1.0, 1.7, 1.5, 2.2, 2.5, 3.2, 3.0, 3.7], "float32").reshape(1, 1, 4, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
