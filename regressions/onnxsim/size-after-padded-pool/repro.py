# constant_folding: AveragePool(auto_pad=SAME_LOWER) → Size on float32
# out is 2, expected 20; 1 of 1 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxsim

model = onnx.parser.parse_model("""
<ir_version: 6, opset_import: ["" : 11]>
main (float[1,1,4,5] x) => (int64 out) {
   a = AveragePool<auto_pad = "SAME_LOWER", kernel_shape = [4, 4]> (x)
   out = Size(a)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0], "float32").reshape(1, 1, 4, 5)}
optimised, _ = onnxsim.simplify(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
expected = np.array(20, "int64")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
