# LayerNormFusionL2: ReduceMean … Add on float32, unless Pow's Y is 2
# out[0, 0] is 0.55278641, expected 0.5; allowed 0.49999628 to 0.50000372; 4 of 4 elements outside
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
<ir_version: 6, opset_import: ["" : 11]>
main (float[2,2] x) => (float[2,2] out)
   <float k1 = {1}, float k2 = {1}, float[2] k3 = {1,2}, float[2] k4 = {1,2}> {
   a = ReduceMean<axes = [-1]> (x)
   b = Sub(x, a)
   c = Pow(b, k1)
   d = ReduceMean<axes = [-1]> (c)
   e = Add(d, k2)
   f = Sqrt(e)
   g = Div(b, f)
   h = Mul(g, k3)
   out = Add(h, k4)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['LayerNormFusionL2']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([0.5, 3.0, 0.5, 3.0], "float32").reshape(2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
