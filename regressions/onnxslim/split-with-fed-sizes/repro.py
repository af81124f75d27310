# shape_infer: Split → Split on float32
# the optimised model is not valid: [ShapeInferenceError] Inference error(s): (op_type:Split): [ShapeInferenceError] The input is not evenly splittable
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
main (int64[2] x) => (float[1] out)
   <float[2] k1 = {1,2}> {
   a, b = Split(k1, x)
   c, out = Split(b)
}
""")
inputs = {'x': np.array([0, 2], "int64")}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
