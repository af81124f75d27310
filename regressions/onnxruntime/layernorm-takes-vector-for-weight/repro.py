# LayerNormFusionL1: ReduceMean … Add on float32
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Invalid model. Node input 'h' is not a graph input, initializer, or output of a previous node.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Invalid model' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 17]>
main (float[1] x) => (float[1,1] out)
   <float k1 = {3}, float k2 = {1}, float[1,1] k3 = {1}, float[1] k4 = {0.21331711}> {
   a = ReduceMean<axes = [-1]> (x)
   b = Sub(x, a)
   c = Pow(b, k1)
   d = ReduceMean<axes = [-1]> (c)
   e = Add(d, k2)
   f = Sqrt(e)
   g = Div(b, f)
   h = Mul(g, k4)
   out = Add(h, k3)
}
""")
inputs = {'x': np.array([1.0], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['LayerNormFusionL1']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
