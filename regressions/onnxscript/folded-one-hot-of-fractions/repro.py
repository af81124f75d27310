# FoldConstantsPass: OneHot on float32, unless OneHot's indices is 1 or OneHot's indices is 2
# out[0, 1] is 0, expected 1; allowed 0.999999523 to 1.00000048; 1 of 4 elements outside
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
main () => (float[1,4] out)
   <int32 k1 = {4}, float[2] k2 = {0,1}, float[1] k3 = {1.7908807}> {
   out = OneHot(k3, k1, k2)
}
""")
inputs = {}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([0.0, 1.0, 0.0, 0.0], "float32").reshape(1, 4)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
