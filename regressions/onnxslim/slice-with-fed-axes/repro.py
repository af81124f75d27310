# shape_infer: Slice → BatchNormalization on float32
# the optimised model is not valid: [ShapeInferenceError] Inference error(s): (op_type:BatchNormalization): [ShapeInferenceError] Dimension mismatch in unification between 1 and 5
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 14]>
main (int64[1] x) => (float[1,1] out)
   <float[1,5] k1 = {1,2,3,4,5}, int64[1] k2 = {3}, float[1] k3 = {1}, float[1] k4 = {1}, float[1] k5 = {1}, float[1] k6 = {1}, int64[1] k7 = {-1}> {
   a = Slice(k1, k2, k7, x)
   out = BatchNormalization(a, k3, k4, k5, k6)
}
""")
inputs = {'x': np.array([1], "int64")}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
