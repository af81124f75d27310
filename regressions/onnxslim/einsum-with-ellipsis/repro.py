# shape_infer: Einsum on float32
# the optimised model is not valid: [ShapeInferenceError] Inference error(s): (op_type:Einsum): [ShapeInferenceError] Inferred shape and existing shape differ in dimension 0: (2) vs (1)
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
main (float[1,2] x, float[1,2] y) => (float[2,1,1] out) {
   out = Einsum<equation = "...j,mj->jm..."> (x, y)
}
""")
inputs = {
    'x': np.array([3.0, -1.0], "float32").reshape(1, 2),
    'y': np.array([-2.0, 0.0], "float32").reshape(1, 2),
}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
