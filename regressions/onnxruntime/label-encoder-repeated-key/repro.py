# LabelEncoder
# out[1] is 0, expected 6; allowed 5.99999714 to 6.00000286; 1 of 2 elements wrong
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
<ir_version: 10, opset_import: ["" : 13, "ai.onnx.ml" : 5]>
main (float[2] x) => (float[2] out) {
   out = ai.onnx.ml.LabelEncoder <keys_tensor: tensor = float[7] {4,1,-1,5,2,0,4}, values_tensor: tensor = float[7] {0,-2,-1,-1,5,-3,6}> (x)
}
""")
inputs = {'x': np.array([2.0, 4.0], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([5.0, 6.0], "float32")
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
