# QLinearWhere on bool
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
<ir_version: 7, opset_import: ["" : 12, "com.microsoft" : 1]>
main (uint8 x, uint8[1] y, uint8[1] z) => (uint8[1] out)
   <float k1 = {1}, float k2 = {1}, float k3 = {1}, uint8 k4 = {5}, bool[1] k5 = {0}, uint8 k6 = {3}> {
   out = com.microsoft.QLinearWhere (k5, z, k1, x, y, k2, k6, k3, k4)
}
""")
inputs = {
    'x': np.array(3, "uint8"),
    'y': np.array([7], "uint8"),
    'z': np.array([0], "uint8"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
