# QLinearLeakyRelu on int8
# killed by SIGABRT: Assertion '__n < this->size()' failed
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
<ir_version: 7, opset_import: ["" : 13, "com.microsoft" : 1]>
main (int8[1] x) => (int8[1] out)
   <int8 k1 = {-1}, float k2 = {1}, float k3 = {1}> {
   out = com.microsoft.QLinearLeakyRelu (x, k3, k1, k2)
}
""")
inputs = {'x': np.array([-2], "int8")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
