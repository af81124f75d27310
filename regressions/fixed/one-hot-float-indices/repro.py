# OneHot on float32
# out[2, 0] is 1, expected 2; allowed 1.99999905 to 2.00000095; 1 of 3 elements outside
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
main (float[3] x) => (float[3,1] out)
   <float k1 = {1}, float[2] k2 = {1,2}> {
   out = OneHot(x, k1, k2)
}
""")
inputs = {'x': np.array([2.33764, 1.1672441, -1.8438919], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([1.0, 1.0, 2.0], "float32").reshape(3, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
