# SimplifiedLayerNormFusion: Pow → ReduceMean → Add → Sqrt → Div → Mul on float32, unless ReduceMean has no keepdims
# out[0, 1] is 2.1380899, expected 1.0886621; allowed 1.08865837 to 1.08866593; 2 of 4 elements outside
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
   <float k1 = {2}, float k2 = {1}, float[2] k3 = {1,2}> {
   a = Pow(x, k1)
   b = ReduceMean<axes = [-1], keepdims = 0> (a)
   c = Add(b, k2)
   d = Sqrt(c)
   e = Div(x, d)
   out = Mul(e, k3)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['SimplifiedLayerNormFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([0.5345225, 1.0886621, 1.6035674, 2.1773243], "float32").reshape(2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
