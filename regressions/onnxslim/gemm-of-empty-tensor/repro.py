# FusionGemm: MatMul → Add on empty float32
# the optimised model cannot be run: Reshape that gives 'out': cannot reshape array of size 0 into shape (1,1,1)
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
main (float[1,0,1] x) => (float[1,0,1] out)
   <float[1,1] k1 = {1}, float[1] k2 = {1}> {
   a = MatMul(x, k1)
   out = Add(a, k2)
}
""")
inputs = {'x': np.array([], "float32").reshape(1, 0, 1)}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
