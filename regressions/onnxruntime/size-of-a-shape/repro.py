# Shape → Size → Range → MatMul on float32
# [ONNXRuntimeError] : 1 : FAIL : Node () Op (MatMul) [ShapeInferenceError] Incompatible dimensions for matrix multiplication
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Incompatible dimensions for matrix multiplication' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,1,1] x) => (int64 out)
   <int64 k1 = {1}, int64[3] k2 = {3,-7,5}, int64 k3 = {0}> {
   a = Shape(x)
   b = Size(a)
   c = Range(k3, b, k1)
   out = MatMul(k2, c)
}
""")
inputs = {'x': np.array([0.0], "float32").reshape(1, 1, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
