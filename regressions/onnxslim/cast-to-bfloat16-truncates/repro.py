# shape_infer: Sub → Neg → Cast on float32, unless Sub's A is 1 or Sub's A is 2
# out[0] is 1, expected 0.578125; allowed 0.53818282 to 0.61806718; 1 of 1 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import ml_dtypes  # comes with onnx, and teaches numpy more dtypes
import numpy as np
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main () => (bfloat16[1] out)
   <float[1] k1 = {1}, float k2 = {0.42}> {
   a = Sub(k2, k1)
   b = Neg(a)
   out = Cast<to = 16> (b)
}
""")
inputs = {}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([0.578125], "float64")
np.testing.assert_allclose(actual.astype(float), expected, rtol=0.1, atol=0.1, err_msg="wrong result")
