# FoldConstantsPass: ConvTranspose(group) on float32, unless ConvTranspose has no B
# out[0, 1, 0] is 5, expected 6; allowed 5.99999714 to 6.00000286; 3 of 4 elements outside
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
main () => (float[1,4,1] out)
   <float[4] k1 = {1,2,3,4}, float[1,4,1] k2 = {1,2,3,4}, float[4,1,1] k3 = {1,2,3,4}> {
   out = ConvTranspose<group = 4> (k2, k3, k1)
}
""")
inputs = {}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([2.0, 6.0, 12.0, 20.0], "float32").reshape(1, 4, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
