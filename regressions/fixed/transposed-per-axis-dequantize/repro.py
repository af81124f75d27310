# TransposeOptimizer: DequantizeLinear → Transpose on int32
# killed by SIGABRT: Assertion 'this->_M_is_engaged()' failed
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
main (float[2] x, int32[2,2] y) => (float[2,2] out) {
   a = DequantizeLinear(y, x)
   out = Transpose(a)
}
""")
inputs = {
    'x': np.array([1.0, 2.0], "float32"),
    'y': np.array([1, 2, 3, 4], "int32").reshape(2, 2),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['TransposeOptimizer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
