# constant_folding: PRelu, Cast → Cast → Neg on float64
# out1[0] is -56, expected -1; allowed -1.00390625 to -0.99609375; 1 of 1 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxsim

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 19]>
main () => (double out, float16[1] out1)
   <double k1 = {0}, double k2 = {1}, double[1] k3 = {1}> {
   out = PRelu(k2, k1)
   a = Cast<to = 17> (k3)
   b = Cast<to = 10> (a)
   out1 = Neg(b)
}
""")
inputs = {}
optimised, _ = onnxsim.simplify(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[1]
expected = np.array([-1.0], "float16")
np.testing.assert_allclose(actual, expected, rtol=0.01, atol=0.01, err_msg="wrong result")
