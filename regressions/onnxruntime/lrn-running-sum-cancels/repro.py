# LRN(beta) on float32
# out[0, 1, 2, 1] is inf, expected 0.99989998; allowed -0.999959046 to 2.99975901; 2 of 18 elements outside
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
main (float[1,3,3,2] x) => (float[1,3,3,2] out) {
   out = LRN<size = 1, beta: float = 1> (x)
}
""")
inputs = {'x': np.array([1.0, -1.0, -1.0, -1.0, -1.0, 4.3167204e+07, -1.0, 1.0, 1.0, -1.0, -1.0, 1.0, -1.0, 1.0, 1.0, 659.0, -1.0, -1.0], "float32").reshape(1, 3, 3, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
assert -0.9999590459995704 <= float(actual[0, 1, 2, 1]) <= 2.999759012811704, f"wrong result: {actual[0, 1, 2, 1]}"
