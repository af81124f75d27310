# invalid result: Softmax on bfloat16
# the optimised model is not valid: [ShapeInferenceError] (op_type:ConstantOfShape, node name: ConstantOfShape_0): output has unsupported type tensor(bfloat16)
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import ml_dtypes  # comes with onnx, and teaches numpy more dtypes
import numpy as np
import onnx
import onnx.reference
import onnxsim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (bfloat16[1] x) => (bfloat16[1] out) {
   out = Softmax(x)
}
""")
inputs = {'x': np.array([1.0], "bfloat16")}
optimised, _ = onnxsim.simplify(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
