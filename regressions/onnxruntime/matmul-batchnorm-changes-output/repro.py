# MatMul_BatchNormalization_Fusion: MatMul → Reshape → BatchNormalization on float32, unless Reshape's result is no output
# RuntimeError: Failed to find node output or a constant initializer producing output: out.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'constant initializer producing output' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,1] x) => (float[1,1] out, float[1,1] out1)
   <float[1] k1 = {1}, float[1] k2 = {1}, float[1,1] k3 = {1}, float[1] k4 = {1}, float[1] k5 = {1}, int64[2] k6 = {-1,1}> {
   a = MatMul(x, k3)
   out = Reshape(a, k6)
   out1 = BatchNormalization(out, k1, k2, k4, k5)
}
""")
inputs = {'x': np.array([1.0], "float32").reshape(1, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['MatMul_BatchNormalization_Fusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
