# SimplifiedLayerNormFusion: Pow → ReduceMean → Add → Sqrt → Div → Mul on float32, unless Mul's operands are swapped
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Invalid model. Node input 'e' is not a graph input, initializer, or output of a previous node.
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
main (float[1] x) => (float[1] out)
   <float k1 = {2}, float k2 = {1}, float[1] k3 = {1}> {
   a = Pow(x, k1)
   b = ReduceMean<axes = [-1]> (a)
   c = Add(b, k2)
   d = Sqrt(c)
   e = Div(x, d)
   out = Mul(k3, e)
}
""")
inputs = {'x': np.array([1.0], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['SimplifiedLayerNormFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
