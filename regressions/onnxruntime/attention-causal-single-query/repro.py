# Attention(is_causal) on float32
# out[0, 0, 0, 0] is 3.8150682, expected 1.1173104; allowed 1.11730658 to 1.11731423; 1 of 1 elements outside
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
<ir_version: 11, opset_import: ["" : 23]>
main (float[1,1,7,1] x, float[1,9] y, float[1,1,2,1] z, float[1,1,1,1] u) => (float[1,1,1,1] out)
   <float[1,1,7,1] k1 = {1,2,3,4,5,6,7}, float[1,1,2,1] k2 = {1,2}> {
   out, a, b = Attention<is_causal = 1> (u, k1, x, y, k2, z)
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], "float32").reshape(1, 1, 7, 1),
    'y': np.array([1.0, -1.0, -3.0, 3.0, 0.0, 1.0, 0.0, 3.0, -3.0], "float32").reshape(1, 9),
    'z': np.array([1.0, 2.0], "float32").reshape(1, 1, 2, 1),
    'u': np.array([0.0], "float32").reshape(1, 1, 1, 1),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([1.1173104], "float32").reshape(1, 1, 1, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
