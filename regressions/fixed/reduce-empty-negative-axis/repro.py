# ReduceLogSumExp(axes) on empty float32, unless ReduceLogSumExp's axes count from the front
# out has shape [0, 2, 2, 2, 2, 2], expected [0, 2, 2, 2, 1, 2]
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
main (float[0,2,2,2,2,2] x) => (float[0,2,2,2,1,2] out) {
   out = ReduceLogSumExp<axes = [-2]> (x)
}
""")
inputs = {'x': np.array([], "float32").reshape(0, 2, 2, 2, 2, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
assert actual.shape == (0, 2, 2, 2, 1, 2), f"wrong result: {actual.shape}"
