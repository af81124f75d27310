# FusionConvMul: Conv → Mul on float32, unless Conv's operands are swapped or Mul's operands are swapped
# out has shape [1, 2, 2, 1], expected [1, 2, 2, 2]
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,2,2,2] x) => (float[1,2,2,2] out)
   <float[2] k1 = {1,2}, float[2,2,1,2] k2 = {1,2,3,4,5,6,7,8}> {
   a = Conv(x, k2)
   out = Mul(a, k1)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(1, 2, 2, 2)}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
assert actual.shape == (1, 2, 2, 2), f"wrong result: {actual.shape}"
