# LayerNormFusionL1: ReduceMean … Add on float32
# [ONNXRuntimeError] : 1 : FAIL : Type Error: Type parameter (T) of Optype (LayerNormalization) bound to different types (tensor(float) and tensor(float16) in node (/LayerNormFusion/).
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'bound to different types' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 17]>
main (float[1,1,1,1] x) => (float16[1,1,1,1] out)
   <float k1 = {2}, float k2 = {1}, float16[1] k3 = {16384}, float16[1] k4 = {15360}> {
   a = ReduceMean<axes = [3]> (x)
   b = Sub(x, a)
   c = Pow(b, k1)
   d = ReduceMean<axes = [3]> (c)
   e = Add(d, k2)
   f = Sqrt(e)
   g = Div(b, f)
   h = Cast<to = 10> (g)
   m = Mul(h, k3)
   out = Add(m, k4)
}
""")
inputs = {'x': np.array([1.0], "float32").reshape(1, 1, 1, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['LayerNormFusionL1']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
