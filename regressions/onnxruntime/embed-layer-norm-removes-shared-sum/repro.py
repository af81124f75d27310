# EmbedLayerNormFusion: Gather … Neg
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Invalid model. Node input 'd' is not a graph input, initializer, or output of a previous node.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Invalid model' in repr(e) else 125)
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>
main (int64[1,3] x, int32[1,3] y) => (float[1,3,1] out, float[1,3,1] out1)
   <float[1,1] k1 = {1}, float[1,1] k2 = {1}, float[1] k3 = {1}, float[1] k4 = {1}, float[1,3] k5 = {1,2,3}, float[1,3,1] k6 = {1,2,3}> {
   a = Gather(k1, x)
   b = Add(a, k6)
   c = Gather(k2, y)
   d = Add(b, c)
   e = LayerNormalization(d, k3, k4)
   out1 = com.microsoft.Attention <num_heads = 1> (e, k5)
   out = Neg(d)
}
""")
inputs = {
    'x': np.array([0, 0, 0], "int64").reshape(1, 3),
    'y': np.array([0, 0, 0], "int32").reshape(1, 3),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['EmbedLayerNormFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
