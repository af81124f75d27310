# MatMulIntegerToFloatFusion: MatMulInteger → Cast, Mul → Mul → Add on uint8, unless MatMulInteger's operands are swapped
# [ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running MatMulIntegerToFloat node. Name:'' Status Message: dynamic_quantize_matmul.cc:84 ComputeCommon bias tensor's element count m
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 's element count must equal B' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (uint8[2] x, uint8[2,2] y, float z) => (float[2] out)
   <float[2] k1 = {1,2}> {
   a = MatMulInteger(y, x)
   b = Cast<to = 1> (a)
   c = Mul(z, z)
   d = Mul(b, c)
   out = Add(d, k1)
}
""")
inputs = {
    'x': np.array([0, 7], "uint8"),
    'y': np.array([1, 2, 3, 4], "uint8").reshape(2, 2),
    'z': np.array(1.0, "float32"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['MatMulIntegerToFloatFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
