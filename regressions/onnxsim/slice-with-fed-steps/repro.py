# constant_folding: Slice → Shape → Reshape on int64
# the optimised model is not valid: [ShapeInferenceError] Inference error(s): (op_type:Reshape, node name: Reshape_0): [ShapeInferenceError] Invalid position of 0
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxsim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int64[1,1,1,1] x, int64[4] y, int64[1] z) => (int64[1,1,1,1] out)
   <int64[4] k1 = {0,-2,0,-2}, int64[4] k2 = {-1,-9223372036854775808,3,2}> {
   a = Slice(x, k1, k2, "", y)
   b = Shape(a)
   out = Reshape(z, b)
}
""")
inputs = {
    'x': np.array([0], "int64").reshape(1, 1, 1, 1),
    'y': np.array([1, -1, 3, 3], "int64"),
    'z': np.array([0], "int64"),
}
optimised, _ = onnxsim.simplify(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
