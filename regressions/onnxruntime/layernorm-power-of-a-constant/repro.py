# LayerNormFusionL2: ReduceMean … Add on float32, unless Pow's operands are swapped
# out[0, 0] is 0.55278641, expected 0.65168929; allowed 0.651686527 to 0.651692055; 4 of 4 elements outside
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
   <float[1] k1 = {2}, float k2 = {1}, float[2] k3 = {1,2}, float[2] k4 = {1,2}> {
   a = ReduceMean<axes = [-1]> (x)
   b = Sub(x, a)
   c = Sub(x, a)
   d = Pow(k1, b)
   e = ReduceMean<axes = [-1]> (d)
   f = Add(e, k2)
   g = Sqrt(f)
   h = Div(c, g)
   m = Mul(h, k4)
   out = Add(m, k3)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['LayerNormFusionL2']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([0.6516893, 2.6966214, 0.6516893, 2.6966214], "float32").reshape(2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
