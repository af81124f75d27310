# LayerNormFusionL2: Cast … Add on bool
# [ONNXRuntimeError] : 10 : INVALID_GRAPH : This is an invalid model. Type Error: Type 'tensor(bool)' of input parameter (x) of operator (LayerNormalization) in node (/LayerNormFusion/) is invalid.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'This is an invalid model' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (bool[1,1,1] x) => (float[1,1,1] out)
   <float k1 = {2}, float[1] k2 = {3}, float[1] k3 = {-4}, float k4 = {1}> {
   a = Cast<to = 1> (x)
   b = ReduceMean<axes = [2]> (a)
   c = Cast<to = 1> (x)
   d = Sub(c, b)
   e = Pow(d, k1)
   f = ReduceMean<axes = [2]> (e)
   g = Add(f, k4)
   h = Sqrt(g)
   m = Div(d, h)
   n = Mul(m, k2)
   out = Add(n, k3)
}
""")
inputs = {'x': np.array([False], "bool").reshape(1, 1, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['LayerNormFusionL2']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
