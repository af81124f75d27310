# shape_infer: Split → Shape → Cast → Cast → Mul on float32
# out[0, 1] is 8, expected 4; allowed 3.99999809 to 4.00000191; 1 of 2 elements outside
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
main (float[2,2] x) => (float[1,2] out)
   <int64[2] k1 = {1,1}> {
   a, b = Split(x, k1)
   c = Shape(b)
   d = Cast<to = 9> (c)
   e = Cast<to = 1> (d)
   out = Mul(b, e)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2)}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([3.0, 4.0], "float32").reshape(1, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
