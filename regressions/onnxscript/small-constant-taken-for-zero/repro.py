# Rule: Add on float32, unless Add's A is 1 or Add's A is 2
# out[0] is 0, expected 9.9999997e-10; allowed 9.99998899e-10 to 1.00000104e-09; 1 of 1 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1] x) => (float[1] out)
   <float k1 = {1e-09}> {
   out = Add(k1, x)
}
""")
inputs = {'x': np.array([0.0], "float32")}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([1e-09], "float32")
np.testing.assert_allclose(actual, expected, rtol=1e-10, atol=1e-10, err_msg="wrong result")
