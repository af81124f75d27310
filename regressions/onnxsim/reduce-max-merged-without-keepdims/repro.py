# invalid result: ReduceMax(keepdims, axes) → ReduceMax on int64
# the optimised model is not valid: [ShapeInferenceError] Inference error(s): (op_type:ReduceMax, node name: ReduceMax_0): [ShapeInferenceError] Inferred shape and existing shape differ in rank: (2) vs 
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
main (int64[2,2] x) => (int64[1] out) {
   a = ReduceMax<keepdims = 0, axes = [-2]> (x)
   out = ReduceMax(a)
}
""")
inputs = {'x': np.array([1, 2, 3, 4], "int64").reshape(2, 2)}
optimised, _ = onnxsim.simplify(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
