# Attention → ConvTranspose(strides) → Mean on float32, unless Attention has no input 2 or Mean has no input 2
# [ONNXRuntimeError] : 1 : FAIL : Node () Op (Mean) [ShapeInferenceError] Incompatible dimensions
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Incompatible dimensions' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13, "com.microsoft" : 1]>
main (float[1,rewritten_size] x, float[rewritten_size] y, float z, float[1,3,1] u) => (float[?,?,?] out)
   <float[3,1,1] k1 = {1,2,3}, float[1,1,4] k2 = {1,2,3,4}> {
   a = com.microsoft.Attention <num_heads = 2> (u, x, y)
   b = ConvTranspose<strides = [3]> (a, k1)
   out = Mean(b, z, k2)
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], "float32").reshape(1, 6),
    'y': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], "float32"),
    'z': np.array(1.0, "float32"),
    'u': np.array([1.0, 2.0, 3.0], "float32").reshape(1, 3, 1),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
