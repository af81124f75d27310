# MeanVarianceNormalization(axes) → LinearAttention(update_rule=gated) on float32
# [ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running Scan node. Name:'' Status Message: Subgraph must have the shape set for all outputs but _inlfunc_LinearAttention_state_out d
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Subgraph must have the shape set' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 13, opset_import: ["" : 27, "com.microsoft" : 1]>
main (float[1,1,4] x, float[1,2,2,1] y) => (float[1,2,2,1] out)
   <float[1,1,4] k1 = {1,2,3,4}, float[1,1,2] k2 = {0,0}, float[1,1,2] k3 = {1,2}> {
   a = MeanVarianceNormalization<axes = [0, 1]> (x)
   b, out = LinearAttention<q_num_heads = 2, kv_num_heads = 2, update_rule = "gated"> (a, k1, k2, y, k3)
}
""")
inputs = {
    'x': np.array([-3.0, 1.0, -2.0, 3.0], "float32").reshape(1, 1, 4),
    'y': np.array([-2.0, 2.0, 2.0, 0.0], "float32").reshape(1, 2, 2, 1),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
