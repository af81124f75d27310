# LayerNormFusionL2: ReduceMean … Add on float32, unless Sub's operands are swapped
# out[0, 0] is 0.55278641, expected 1.4472136; allowed 1.44720915 to 1.44721815; 4 of 4 elements outside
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
   <float k1 = {1}, float[2] k2 = {1,2}, float[2] k3 = {1,2}, float k4 = {2}> {
   a = ReduceMean<axes = [1]> (x)
   b = Sub(a, x)
   c = Pow(b, k4)
   d = ReduceMean<axes = [1]> (c)
   e = Add(d, k1)
   f = Sqrt(e)
   g = Div(b, f)
   h = Mul(g, k2)
   out = Add(h, k3)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['LayerNormFusionL2']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([1.4472136, 1.1055728, 1.4472136, 1.1055728], "float32").reshape(2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
