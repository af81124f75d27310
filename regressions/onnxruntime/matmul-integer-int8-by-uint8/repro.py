# MatMulIntegerToFloatFusion: MatMulInteger → Cast, Mul → Mul on int8, unless MatMulInteger's operands are swapped
# [ONNXRuntimeError] : 9 : NOT_IMPLEMENTED : Failed to find kernel for com.microsoft.MatMulIntegerToFloat(1) (node:'' ep:'CPUExecutionProvider'). Op with name () domain (com.microsoft) and type (MatMulI
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'This op has been implemented only' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (uint8[1] x, float y, int8[1] z) => (float out)
   <float k1 = {1}> {
   a = MatMulInteger(z, x)
   b = Cast<to = 1> (a)
   c = Mul(y, k1)
   out = Mul(b, c)
}
""")
inputs = {
    'x': np.array([0], "uint8"),
    'y': np.array(1.0, "float32"),
    'z': np.array([1], "int8"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['MatMulIntegerToFloatFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
