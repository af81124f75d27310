# LayerNormFusionL1: ReduceMean … Add on float32, unless Div's operands are swapped
# out[0, 0] is 0.55278641, expected -1.236068; allowed -1.23608 to -1.23605602; 4 of 4 elements outside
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
<ir_version: 8, opset_import: ["" : 17]>
main (float[2,2] x, float[2] y) => (float[2,2] out)
   <float k1 = {2}, float k2 = {1}, float[2] k3 = {1,2}> {
   a = ReduceMean<axes = [-1]> (x)
   b = Sub(x, a)
   c = Sub(x, a)
   d = Pow(b, k1)
   e = ReduceMean<axes = [-1]> (d)
   f = Add(e, k2)
   g = Sqrt(f)
   h = Div(g, c)
   m = Mul(h, y)
   out = Add(m, k3)
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2),
    'y': np.array([1.0, 2.0], "float32"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['LayerNormFusionL1']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([-1.236068, 6.472136, -1.236068, 6.472136], "float32").reshape(2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
