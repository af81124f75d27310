# MatMul_BatchNormalization_Fusion: MatMul → BatchNormalization on float32
# [ONNXRuntimeError] : 1 : FAIL : Node (MatMulBnFusion_Gemm) Op (Gemm) [ShapeInferenceError] First input does not have rank 2
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'First input does not have rank' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,1,1] x) => (float[1,1,1] out)
   <float[1,1] k1 = {3}, float[1] k2 = {-1}, float[1] k3 = {-1}, float[1] k4 = {1}, float[1] k5 = {1}> {
   a = MatMul(x, k1)
   out = BatchNormalization(a, k2, k3, k4, k5)
}
""")
inputs = {'x': np.array([1.0], "float32").reshape(1, 1, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['MatMul_BatchNormalization_Fusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
