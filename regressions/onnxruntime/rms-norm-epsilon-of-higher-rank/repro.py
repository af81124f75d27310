# SimplifiedLayerNormFusion: Sub … Mul on float32, unless Add's B is a scalar
# out has shape [1], expected [1, 1]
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
<ir_version: 8, opset_import: ["" : 15]>
main (float[1] x, float[1] y) => (float[1,1] out)
   <float[1,1] k1 = {1}, float[1] k2 = {2}, float k3 = {2}> {
   a = Sub(x, y)
   b = Sub(x, y)
   c = Pow(a, k3)
   d = ReduceMean<axes = [-1]> (c)
   e = Add(d, k1)
   f = Sqrt(e)
   g = Div(b, f)
   out = Mul(g, k2)
}
""")
inputs = {
    'x': np.array([1.0], "float32"),
    'y': np.array([1.0], "float32"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['SimplifiedLayerNormFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
assert actual.shape == (1, 1), f"wrong result: {actual.shape}"
