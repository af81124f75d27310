# MatMulNBits on float32, unless MatMulNBits has no input 5
# [ONNXRuntimeError] : 1 : FAIL : Node () Op (MatMulNBits) [ShapeInferenceError] bias shape must be [N] where N = 1
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'ShapeInferenceError' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13, "com.microsoft" : 1]>
main (float[rewritten_size] x, float[1,1] y) => (float[?,?] out)
   <float[1,1] k1 = {1}, uint8[1,1] k2 = {94}, uint8[1,1,16] k3 = {71,228,53,81,85,13,133,215,68,73,218,239,204,219,146,107}> {
   out = com.microsoft.MatMulNBits <K = 1, N = 1, bits = 2, block_size = 64> (y, k3, k1, k2, "", x)
}
""")
inputs = {
    'x': np.array([1.0], "float32"),
    'y': np.array([1.0], "float32").reshape(1, 1),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
