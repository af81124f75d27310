# EmbedLayerNormFusion: Gather → Add, Gather → Add → LayerNormalization → Attention on float32
# killed by SIGSEGV
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import subprocess
import sys

if "--child" not in sys.argv:  # so that a crash or a hang is exit 1
    child = subprocess.run([sys.executable, __file__, "--child"], timeout=33)
    sys.exit(child.returncode if child.returncode in (0, 125) else 1)
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>
main (int64[3,3] x, int32[3,3] y) => (float[3,3,1] out)
   <float[1,4] k1 = {1,2,3,4}, float k2 = {1}, float[1,4] k3 = {1,2,3,4}, float[3,3,4] k4 = {-1,-3,-3,2,2,2,-1,-1,2,2,2,-3,-1,-3,-3,2,2,2,-1,-1,2,2,2,-3,-1,-3,-3,2,2,2,-1,-1,2,2,2,-3}, float[1,4] k5 = {1,2,3,4}, float[4,3] k6 = {1,2,3,4,5,6,7,8,9,1,2,3}> {
   a = Gather(k1, x)
   b = Add(a, k4)
   c = Gather(k5, y)
   d = Add(b, c)
   e = LayerNormalization(d, k2, k3)
   out = com.microsoft.Attention <num_heads = 1> (e, k6)
}
""")
inputs = {
    'x': np.array([0, 0, 0, 0, 0, 0, 0, 0, 0], "int64").reshape(3, 3),
    'y': np.array([-1, 0, 0, 0, 0, 0, 0, 0, -1], "int32").reshape(3, 3),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['EmbedLayerNormFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
