# FoldConstantsPass: RoiAlign on float32
# out[0, 0, 0, 0] is 1.5, expected 0; allowed -1.71661377e-05 to 1.71661377e-05; 1 of 1 elements outside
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
main () => (float[1,1,1,1] out)
   <float[1,4] k1 = {1,1,2,3}, float[3,1,1,1] k2 = {1,2,3}, int64[1] k3 = {2}> {
   out = RoiAlign(k2, k1, k3)
}
""")
inputs = {}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([0.0], "float32").reshape(1, 1, 1, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
