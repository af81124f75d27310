# EmbedLayerNormFusion: Gather → Add, Gather → Add → LayerNormalization → Attention on float32
# RuntimeError: Failed to find node output or a constant initializer producing output: out.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'constant initializer producing output' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>
main (int64[1,1] x, int32[1,1] y) => (float[1,1,1] out, float[1,1,5] out1)
   <float[1,1] k1 = {1}, float[1,1] k2 = {1}, float[1] k3 = {1}, float[1] k4 = {1}, float[1,1,1] k5 = {1}, float[1,15] k6 = {1,2,3,4,5,6,7,8,9,1,2,3,4,5,6}> {
   a = Gather(k1, x)
   b = Add(a, k5)
   c = Gather(k2, y)
   d = Add(b, c)
   e, out = LayerNormalization(d, k3, k4)
   out1 = com.microsoft.Attention <num_heads = 1> (e, k6)
}
""")
inputs = {
    'x': np.array([0], "int64").reshape(1, 1),
    'y': np.array([-1], "int32").reshape(1, 1),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['EmbedLayerNormFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
