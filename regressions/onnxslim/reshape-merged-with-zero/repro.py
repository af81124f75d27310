# EliminationReshape: MatMul → Add → Reshape → Neg on float32
# the optimised model cannot be run: Reshape that gives 'c': cannot reshape array of size 12 into shape (1,12,1,12)
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<ir_version: 6, opset_import: ["" : 11]>
main (int64[4] x, float[1,1,1] y) => (float[1,1,1,12] out)
   <float[1] k1 = {-2}, float[1,12] k2 = {1,2,3,4,5,6,7,8,9,1,2,3}> {
   a = MatMul(y, k2)
   b = Add(a, k1)
   c = Reshape(b, x)
   out = Neg(c)
}
""")
inputs = {
    'x': np.array([0, 0, 1, 12], "int64"),
    'y': np.array([1.0], "float32").reshape(1, 1, 1),
}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
