# dead_node_elimination: Dropout → Xor on float32
# the optimised model is not valid: [ShapeInferenceError] (op_type:Xor): B typestr: T, has unsupported type: tensor(float)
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
main (float[1] x) => (bool[1] out)
   <bool k1 = {0}> {
   a, b = Dropout(x)
   out = Xor(k1, b)
}
""")
inputs = {'x': np.array([1.0], "float32")}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
