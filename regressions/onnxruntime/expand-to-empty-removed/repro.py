# ExpandElimination: Neg → Expand → Neg on float32
# out has shape [1], expected [0]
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
main (float[1] x) => (float[0] out)
   <int64[1] k1 = {0}> {
   [node_Neg_0] a = Neg (x)
   b = Expand(a, k1)
   [node_Neg_1] out = Neg (b)
}
""")
inputs = {'x': np.array([-3.0], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['ExpandElimination']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
assert actual.shape == (0,), f"wrong result: {actual.shape}"
