# shape_infer: Slice → Transpose(perm) → Where on float32
# the optimised model is not valid: [ShapeInferenceError] Inference error(s): (op_type:Where): [ShapeInferenceError] Incompatible dimensions
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int64[1] x, float[2,2,1] y) => (float[2,1,2] out)
   <int64[1] k1 = {-4}, float k2 = {-2}, int64[1] k3 = {-2}, int64[1] k4 = {1}, bool[2,1,2] k5 = {0,0,0,1}> {
   a = Slice(y, k3, k1, k4, x)
   b = Transpose<perm = [1, 2, 0]> (a)
   out = Where(k5, k2, b)
}
""")
inputs = {
    'x': np.array([-2], "int64"),
    'y': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2, 1),
}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
