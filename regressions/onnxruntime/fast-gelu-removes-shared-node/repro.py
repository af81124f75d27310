# FastGeluFusion: Pow … Neg on float32
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Invalid model. Node input 'g' is not a graph input, initializer, or output of a previous node.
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
<ir_version: 7, opset_import: ["" : 13]>
main (float[1] x) => (float[1] out, float[1] out1)
   <float k1 = {3}, float k2 = {0.044715}, float k3 = {0.7978846}, float k4 = {1}, float k5 = {0.5}> {
   a = Pow(x, k1)
   b = Mul(a, k2)
   c = Add(x, b)
   d = Mul(c, k3)
   e = Tanh(d)
   f = Add(e, k4)
   g = Mul(x, k5)
   h = Mul(g, f)
   out = Neg(g)
   out1 = Neg(h)
}
""")
inputs = {'x': np.array([1.0], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['FastGeluFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
