# BiasSkipLayerNormFusion: MatMul → Add → Add → LayerNormalization on float32
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Non-zero status code returned while running SkipLayerNormalization node. Name:'SkipLayerNormalization_token_0' Status Message: last two dimensions of skip n
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'zero status code returned while running' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 17]>
main (float[2,2,2] x, float[2,1] y, float[2,2,2] z) => (float[2,2,2] out)
   <float[2] k1 = {1,2}, float[2] k2 = {-2,-2}> {
   a = MatMul(x, y)
   b = Add(a, k1)
   c = Add(b, z)
   out = LayerNormalization(c, k2)
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(2, 2, 2),
    'y': np.array([1.0, 2.0], "float32").reshape(2, 1),
    'z': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(2, 2, 2),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['BiasSkipLayerNormFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
