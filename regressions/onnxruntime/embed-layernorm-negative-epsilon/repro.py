# LayerNormFusionL1: Gather … Attention on float32
# [ONNXRuntimeError] : 1 : FAIL : Exception during initialization: embed_layer_norm.cc:29 epsilon_ >= 0 was false.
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
<ir_version: 7, opset_import: ["" : 13, "com.microsoft" : 1]>
main (int64[2,2] x, int64[2,2] y, float[6] z) => (float[2,2,2,4,1] out)
   <float[2,2] k1 = {-1,1,0,-3}, float[2,2] k2 = {-1,2,0,-1}, float k3 = {-1}, float[2] k4 = {1,2}, float[2] k5 = {-1,-2}, float[2,6] k6 = {1,2,3,4,5,6,7,8,9,1,2,3}, float[2,2,2,2,1] k7 = {1,3,0,3,-2,0,2,0,-3,-1,0,-3,2,1,-1,0}, float[2,2,2] k8 = {1,4,2,-2,1,4,2,-2}, float k9 = {2}, int32[2,4] k10 = {1,1,1,1,1,1,1,1}> {
   a = Gather(k1, x)
   b = Add(a, k8)
   c = Gather(k2, y)
   d = Add(b, c)
   e = ReduceMean<axes = [-1]> (d)
   f = Sub(d, e)
   g = Pow(f, k9)
   h = ReduceMean<axes = [-1]> (g)
   m = Add(h, k3)
   n = Sqrt(m)
   p = Div(f, n)
   q = Mul(p, k4)
   r = Add(q, k5)
   s, out = com.microsoft.Attention <num_heads = 2> (r, k6, z, k10, k7)
}
""")
inputs = {
    'x': np.array([0, 0, 0, 0], "int64").reshape(2, 2),
    'y': np.array([0, 0, 0, 0], "int64").reshape(2, 2),
    'z': np.array([0.0, 0.0, 0.0, -1.0, 1.0, -1.0], "float32"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['LayerNormFusionL1']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
