# dead_node_elimination: Reshape → Mul on float32
# the optimised model cannot be run: Reshape that gives 'a': cannot reshape array of size 1 into shape (4,)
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
main (int64[1] x, float[4] y) => (float[4] out)
   <float k1 = {-2}> {
   a = Reshape(k1, x)
   out = Mul(y, a)
}
""")
inputs = {
    'x': np.array([-1], "int64"),
    'y': np.array([1.0, 2.0, 3.0, 4.0], "float32"),
}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
