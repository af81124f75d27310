# MaxPool(dilations, auto_pad=SAME_UPPER) on float32
# out has shape [1, 1, 1, 0], expected [1, 1, 1, 1]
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
main (float[1,1,1,1] x) => (float[1,1,1,1] out) {
   out = MaxPool<dilations = [1, 2], auto_pad = "SAME_UPPER", kernel_shape = [2, 2]> (x)
}
""")
inputs = {'x': np.array([1.0], "float32").reshape(1, 1, 1, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
assert actual.shape == (1, 1, 1, 1), f"wrong result: {actual.shape}"
