# ScatterAllStatic: ScatterND(reduction=mul) on float32
# out[0, 0] is 1, expected 0; 1 of 1 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 16]>
main (float[1,1] x) => (float[1,1] out)
   <int64[1,1] k1 = {0}, float[1,1] k2 = {0}> {
   out = ScatterND<reduction = "mul"> (k2, k1, x)
}
""")
inputs = {'x': np.array([1.0], "float32").reshape(1, 1)}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([0.0], "float32").reshape(1, 1)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
