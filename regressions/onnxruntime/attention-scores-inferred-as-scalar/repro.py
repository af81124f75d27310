# MeanVarianceNormalization(axes=[1,2]) → Attention(output qk_matmul_output) → LogSoftmax
# [ONNXRuntimeError] : 1 : FAIL : Node () Op (LogSoftmax) [ShapeInferenceError] Input rank must be >= 1 for LogSoftmax.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'ShapeInferenceError' in repr(e) else 125)
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 11, opset_import: ["" : 23]>
main (float[1,1,1,1] x, float[1,1,1,1] y, float[1,1,1,1] z) => (float[1,1,1,2] out)
   <float[1,1,1,1] k1 = {1}, float[1] k2 = {1}, float[1,1,1,1] k3 = {1}> {
   a = MeanVarianceNormalization<axes = [1, 2]> (x)
   b, c, d, e = Attention(a, y, k1, k2, k3, z)
   out = LogSoftmax(e)
}
""")
inputs = {
    'x': np.array([1.0], "float32").reshape(1, 1, 1, 1),
    'y': np.array([1.0], "float32").reshape(1, 1, 1, 1),
    'z': np.array([1.0], "float32").reshape(1, 1, 1, 1),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
