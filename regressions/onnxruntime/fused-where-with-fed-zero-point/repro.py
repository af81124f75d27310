# QDQSelectorActionTransformer: DequantizeLinear, DequantizeLinear → Where → QuantizeLinear on uint8, unless DequantizeLinear has no x_zero_point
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
<ir_version: 7, opset_import: ["" : 13]>
main (uint8 x, bool[1] y, uint8[1] z, uint8[1] u) => (uint8[1] out)
   <float k1 = {1}, float k2 = {1}, float k3 = {1}> {
   a = DequantizeLinear(u, k1, x)
   b = DequantizeLinear(z, k2)
   c = Where(y, a, b)
   out = QuantizeLinear(c, k3)
}
""")
inputs = {
    'x': np.array(1, "uint8"),
    'y': np.array([False], "bool"),
    'z': np.array([1], "uint8"),
    'u': np.array([1], "uint8"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['QDQSelectorActionTransformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
