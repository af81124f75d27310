# constant_folding: Cast → DequantizeLinear(axis) on int64
# out[0] is 72, expected 4; allowed 3.99999809 to 4.00000191; 1 of 1 elements outside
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
<ir_version: 9, opset_import: ["" : 19]>
main () => (float[1] out)
   <int64[1] k1 = {4}, float[1] k2 = {1}> {
   a = Cast<to = 17> (k1)
   out = DequantizeLinear<axis = -1> (a, k2)
}
""")
inputs = {}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([4.0], "float32")
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
