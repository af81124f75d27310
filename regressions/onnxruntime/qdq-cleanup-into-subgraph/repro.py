# QDQFinalCleanupTransformer: DequantizeLinear → QuantizeLinear, If on uint16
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
<ir_version: 10, opset_import: ["" : 21]>
main (bool x, uint16[1] y) => (uint16[1] out)
   <uint16 k1 = {128}, float k2 = {0.03125}, uint16 k3 = {128}, float k4 = {0.03125}> {
   a = DequantizeLinear(y, k2, k1)
   b = QuantizeLinear(a, k4, k3)
   out = If(x) <else_branch: graph = else_branch () => (uint16[] c) {
      [node_Identity_0] c = Identity (b)
   }, then_branch: graph = then_branch () => (uint16[] d) {
      [node_Identity_0] d = Identity (b)
   }>
}
""")
inputs = {
    'x': np.array(False, "bool"),
    'y': np.array([1], "uint16"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['QDQFinalCleanupTransformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
