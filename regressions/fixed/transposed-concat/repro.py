# TransposeOptimizer: Transpose(perm), Transpose(perm) → Concat on float32
# killed by SIGFPE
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
<ir_version: 7, opset_import: ["" : 13]>
main (float[2,2] x, float[2,2] y) => (float[2,6] out)
   <float[2,2] k1 = {1,2,3,4}, float[2,0] k2 = {}> {
   a = Transpose<perm = [1, 0]> (x)
   b = Transpose<perm = [1, 0]> (y)
   out = Concat<axis = 1> (k1, k2, b, a)
}
""")
inputs = {
    'x': np.array([-3.0, -1.0, -2.0, -3.0], "float32").reshape(2, 2),
    'y': np.array([2.0, 0.0, 1.0, -3.0], "float32").reshape(2, 2),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['TransposeOptimizer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
