# SkipLayerNormFusion: Add … Add on float32, unless Add's B is 1 or Add's B is 2
# [ONNXRuntimeError] : 1 : FAIL : Exception during initialization: skip_layer_norm.cc:132 epsilon_ >= 0 was false.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'was false' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,1,1] x, float[1,1,1] y) => (float[1,1,1] out)
   <float k1 = {2}, float k2 = {-1}, float[1] k3 = {3}, float[1] k4 = {-1}> {
   a = Add(x, y)
   b = ReduceMean<axes = [-1]> (a)
   c = Sub(a, b)
   d = Pow(c, k1)
   e = ReduceMean<axes = [-1]> (d)
   f = Add(e, k2)
   g = Sqrt(f)
   h = Div(c, g)
   m = Mul(h, k3)
   out = Add(m, k4)
}
""")
inputs = {
    'x': np.array([2.0], "float32").reshape(1, 1, 1),
    'y': np.array([1.0], "float32").reshape(1, 1, 1),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['SkipLayerNormFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
