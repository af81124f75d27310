# MatmulTransposeFusion: Transpose(perm) → MatMul on float32, unless MatMul's operands are swapped
# out[0, 0, 0] is 5, expected 7; allowed 6.99999666 to 7.00000334; 2 of 2 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,1,2,2] x) => (float[1,1,2] out)
   <float[2] k1 = {1,2}> {
   a = Transpose<perm = [0, 1, 3, 2]> (x)
   out = MatMul(a, k1)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 1, 2, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['MatmulTransposeFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([7.0, 10.0], "float32").reshape(1, 1, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
