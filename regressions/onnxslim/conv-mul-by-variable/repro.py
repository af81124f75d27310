# FusionConvMul: Conv → Mul on float32, unless Mul's B is a scalar
# AttributeError: 'Variable' object has no attribute 'values'
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'object has no attribute' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,2,2] x, float[2,2,1] y) => (float[1,2,2] out)
   <float[2] k1 = {3,-1}> {
   a = Conv(x, y)
   out = Mul(a, k1)
}
""")
inputs = {
    'x': np.array([-3.0, 0.0, -1.0, -2.0], "float32").reshape(1, 2, 2),
    'y': np.array([-2.0, -1.0, -3.0, 0.0], "float32").reshape(2, 2, 1),
}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
