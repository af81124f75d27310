# invalid result: ReduceSum(noop_with_empty_axes, keepdims) → ReduceSum on float32, unless ReduceSum has no axes or ReduceSum has no keepdims
# the optimised model is not valid: [ShapeInferenceError] Inference error(s): (op_type:ReduceSum, node name: ReduceSum_0): [ShapeInferenceError] axis must be in [-rank, rank-1]. Input rank was 2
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
main (float[2,1] x) => (float[1,1] out)
   <int64[2] k1 = {0,1}> {
   a = ReduceSum<noop_with_empty_axes = 1, keepdims = 0> (x)
   out = ReduceSum(a, k1)
}
""")
inputs = {'x': np.array([1.0, 2.0], "float32").reshape(2, 1)}
optimised, _ = onnxsim.simplify(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
