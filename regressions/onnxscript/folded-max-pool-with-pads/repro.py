# FoldConstantsPass: Erf → MaxPool(ceil_mode, pads) on float32
# out[0, 0, 0] is 0.99532229, expected 0.84270078; allowed 0.842696836 to 0.842704723; 2 of 4 elements outside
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
main () => (float[1,2,2] out)
   <float[1,2,2] k1 = {1,2,3,4}> {
   a = Erf(k1)
   out = MaxPool<ceil_mode = 1, pads = [1, 0], kernel_shape = [2]> (a)
}
""")
inputs = {}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([0.8427008, 0.9953223, 0.9999779, 1.0], "float32").reshape(1, 2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
