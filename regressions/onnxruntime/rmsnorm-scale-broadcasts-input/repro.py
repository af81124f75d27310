# SimplifiedLayerNormFusion: Pow → ReduceMean → Add → Sqrt → Div → Mul on float32
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Non-zero status code returned while running SimplifiedLayerNormalization node. Name:'/SimplifiedLayerNormFusion/' Status Message: Scale and (optional) bias 
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'zero status code returned while running' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 15]>
main (float[2,2,1] x) => (float[2,2,2] out)
   <float k1 = {2}, float k2 = {1}, float[2] k3 = {1,2}> {
   a = Pow(x, k1)
   b = ReduceMean<axes = [-1]> (a)
   c = Add(b, k2)
   d = Sqrt(c)
   e = Div(x, d)
   out = Mul(e, k3)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['SimplifiedLayerNormFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
