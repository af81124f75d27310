# WhereDummyDq: DequantizeLinear(x_zero_point) → Where(X from DequantizeLinear) → QuantizeLinear on uint8, an initializer that is an input too
# killed by SIGSEGV
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import subprocess
import sys

if "--child" not in sys.argv:  # so that a crash or a hang is exit 1
    child = subprocess.run([sys.executable, __file__, "--child"], timeout=33)
    sys.exit(child.returncode if child.returncode in (0, 125) else 1)
os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(125)
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (bool[1] x, uint8 k1, uint8[1] y) => (uint8[1] out)
   <uint8 k1 = {28}, float k2 = {1}, float k3 = {1}, float k4 = {1}> {
   a = DequantizeLinear(y, k2, k1)
   b = Where(x, a, k3)
   out = QuantizeLinear(b, k4)
}
""")
for tensor in model.graph.initializer:  # as raw_data, which the text cannot say
    tensor.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(tensor), tensor.name))
inputs = {
    'x': np.array([True], "bool"),
    'y': np.array([1], "uint8"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
options.add_session_config_entry("session.x64quantprecision", "1")  # no saturation on AVX2
# The bug is gone with: disabled_optimizers=['WhereDummyDq']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
