# FoldConstantsPass: Softmax on float32
# out[0, 0, 1] is 0.7310586, expected 0.087144315; allowed 0.0871436852 to 0.0871449453; 4 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 6, opset_import: ["" : 11]>
main () => (float[1,2,2] out)
   <float[1,2,2] k1 = {1,2,3,4}> {
   out = Softmax(k1)
}
""")
inputs = {}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([0.032058604, 0.087144315, 0.23688282, 0.6439143], "float32").reshape(1, 2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
