# FoldConstantsPass: QLinearConv on uint8, unless QLinearConv's w_scale is a scalar
# out[0, 0, 1, 0, 0] is 24, expected 12; 2 of 4 elements outside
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
main () => (uint8[1,2,2,1,1] out)
   <uint8[1,1,2,1,2] k1 = {3,9,1,1}, float[2] k2 = {1,2}, float k3 = {1}, float k4 = {1}, uint8 k5 = {0}, uint8[2,1,1,1,2] k6 = {8,4,4,6}, uint8[2] k7 = {0,0}, uint8 k8 = {0}> {
   out = QLinearConv(k1, k4, k5, k6, k2, k7, k3, k8)
}
""")
inputs = {}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([60, 12, 132, 20], "uint8").reshape(1, 2, 2, 1, 1)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
