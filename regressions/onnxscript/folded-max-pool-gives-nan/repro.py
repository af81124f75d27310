# FoldConstantsPass: MaxPool(strides, auto_pad=SAME_LOWER) → GlobalAveragePool on float32
# out[0, 0, 0, 0] is nan, expected 1; allowed 0.999998335 to 1.00000166; 1 of 1 elements outside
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
   <float[1,1,1,1] k1 = {1}> {
   a = MaxPool<strides = [3, 1], auto_pad = "SAME_LOWER", kernel_shape = [1, 1]> (k1)
   out = GlobalAveragePool(a)
}
""")
inputs = {}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([1.0], "float32").reshape(1, 1, 1, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
