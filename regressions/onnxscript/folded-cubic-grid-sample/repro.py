# FoldConstantsPass: GridSample(mode=cubic, padding_mode=border) on float32
# out[1, 0, 0, 0] is 4.000001, expected 4.0681591; allowed 4.06812963 to 4.06818857; 1 of 2 elements outside; precision=float16 or tf32 would explain it
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 20]>
main () => (float[2,1,1,1] out)
   <float[2,1,1,2] k1 = {-0.078294866,0.7520318,0.12742454,1.1158587}, float[2,1,2,1] k2 = {1,2,3,4}> {
   out = GridSample<mode = "cubic", padding_mode = "border"> (k2, k1)
}
""")
inputs = {}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array([2.1057506, 4.068159], "float32").reshape(2, 1, 1, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
