# FoldConstantsPass: BatchNormalization on float32, unless BatchNormalization's X is a scalar
# out[0, 0] is -2.6957293, expected -2.9497352; allowed -2.94975189 to -2.94971843; 1 of 1 elements outside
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
main () => (float[1,1] out)
   <float[1] k1 = {-1}, float[1] k2 = {2}, float[1] k3 = {-1}, float[1] k4 = {2}, float[1,1] k5 = {6}> {
   out = BatchNormalization(k5, k1, k2, k3, k4)
}
""")
inputs = {}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([-2.9497352], "float32").reshape(1, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
