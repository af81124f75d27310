# MatMul_BatchNormalization_Fusion: MatMul → Transpose → BatchNormalization on float32
# out[1, 0] is 13.31368, expected 9.9999552; allowed 9.99991526 to 9.99999509; 2 of 4 elements outside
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
main (float[2,2] x) => (float[2,2] out)
   <float[2,2] k1 = {1,2,3,4}, float[2] k2 = {1,2}, float[2] k3 = {1,2}, float[2] k4 = {1,2}, float[2] k5 = {1,2}> {
   a = MatMul(x, k1)
   b = Transpose(a)
   out = BatchNormalization(b, k2, k5, k3, k4)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['MatMul_BatchNormalization_Fusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([6.99997, 20.384731, 9.999955, 30.2842], "float32").reshape(2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
