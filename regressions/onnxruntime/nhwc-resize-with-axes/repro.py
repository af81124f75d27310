# NhwcTransformer: QLinearConv → Resize(axes) → Transpose on int8
# [ONNXRuntimeError] : 1 : FAIL : Node () Op (Resize) [ShapeInferenceError] Number of elements of input 'sizes' (0) does not match the number of axes (2).
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'does not match the number of' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 18]>
main (int8[1,2,2,1] x) => (int8[2,2,2,1] out)
   <float k1 = {1}, int8[2,2,1,1] k2 = {7,-2,0,0}, float k3 = {1}, int8 k4 = {1}, float k5 = {1}, int8 k6 = {1}, int8 k7 = {0}, int64[2] k8 = {2,2}> {
   a = QLinearConv(x, k1, k7, k2, k3, k4, k5, k6)
   b = Resize<axes = [3, 2]> (a, "", "", k8)
   out = Transpose(b)
}
""")
inputs = {'x': np.array([6, 2, -9, 4], "int8").reshape(1, 2, 2, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_LAYOUT
# The bug is gone with: disabled_optimizers=['NhwcTransformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
