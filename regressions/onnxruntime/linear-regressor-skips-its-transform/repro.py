# LinearRegressor(post_transform=LOGISTIC)
# out[0, 0] is -12.590745, expected 3.4033555e-06; allowed 1.49581773e-06 to 5.31089337e-06; 1 of 1 elements wrong
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 13, "ai.onnx.ml" : 3]>
main (float[16] x) => (float[1,1] out) {
   out = ai.onnx.ml.LinearRegressor <post_transform = "LOGISTIC", coefficients: floats = [0.40088204, 0.08396802, -0.6358718, 0.8466253, 0.35415602, -0.65617365, 0.2671665, -0.81690776, -0.40145862, 0.3531992, -0.95746297, -0.72125036, -0.47485197, -0.189964, 0.056340575, 0.29181415]> (x)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([3.4033555e-06], "float32").reshape(1, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
