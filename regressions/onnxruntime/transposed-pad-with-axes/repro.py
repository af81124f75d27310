# NhwcTransformer: QLinearConv → Pad → Transpose on int8, unless Pad has no axes
# out has shape [7, 1, 6, 3], expected [4, 6, 6, 1]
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
main (int8[1,2,1,2] x) => (int8[4,6,6,1] out)
   <float k1 = {1}, int8 k2 = {0}, int8[2,2,1,1] k3 = {-3,8,7,-8}, float k4 = {1}, int8 k5 = {0}, float k6 = {1}, int8 k7 = {1}, int64[4] k8 = {-2,-3,-4,-1}, int64[8] k9 = {3,2,0,1,2,2,0,1}> {
   a = QLinearConv(x, k1, k2, k3, k4, k5, k6, k7)
   b = Pad(a, k9, "", k8)
   out = Transpose(b)
}
""")
inputs = {'x': np.array([0, 0, 0, 0], "int8").reshape(1, 2, 1, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_LAYOUT
# The bug is gone with: disabled_optimizers=['NhwcTransformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
assert actual.shape == (4, 6, 6, 1), f"wrong result: {actual.shape}"
