# Resize(mode=cubic) on float32
# out[1, 0] is 2, expected 1.721; allowed 1.72098213 to 1.72101779; 2 of 2 elements outside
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
main (float[2,1] x) => (float[2,1] out)
   <float[2] k1 = {1.25,1.25}> {
   out = Resize<mode = "cubic"> (x, "", k1)
}
""")
inputs = {'x': np.array([1.0, 2.0], "float32").reshape(2, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([0.93925, 1.721], "float32").reshape(2, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
