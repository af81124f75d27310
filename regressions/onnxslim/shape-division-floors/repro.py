# shape_infer: Neg → Shape → Div → Neg on float32
# out[0] is 3, expected 2; 1 of 1 elements outside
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
main (float[3] x) => (int64[1] out)
   <int64[1] k1 = {-8}> {
   a = Neg(x)
   b = Shape(a)
   c = Div(k1, b)
   out = Neg(c)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0], "float32")}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([2], "int64")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
