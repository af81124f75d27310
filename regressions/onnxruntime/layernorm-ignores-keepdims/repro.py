# LayerNormFusionL1: Cast … Add on float16, unless ReduceMean has no keepdims
# out has shape [2, 1, 2], expected [2, 2, 2]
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
main (float16[2,1,2] x) => (float16[2,2,2] out)
   <float k1 = {2}, float k2 = {1}, float16[2] k3 = {15360,16384}, float16[2] k4 = {15360,16384}> {
   a = Cast<to = 1> (x)
   b = ReduceMean<keepdims = 0, axes = [-1]> (a)
   c = Sub(a, b)
   d = Pow(c, k1)
   e = ReduceMean<axes = [-1]> (d)
   f = Add(e, k2)
   g = Sqrt(f)
   h = Div(c, g)
   m = Cast<to = 10> (h)
   n = Mul(m, k3)
   out = Add(n, k4)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float16").reshape(2, 1, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['LayerNormFusionL1']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
assert actual.shape == (2, 2, 2), f"wrong result: {actual.shape}"
