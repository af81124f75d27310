# ConvActivationFusion: Conv, Neg, If on float32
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
<ir_version: 7, opset_import: ["" : 13]>
main (bool[1] x, float[1,1,1] y, float[1] z) => (float[1,1,1] out)
   <float[1,1,1] k1 = {0}> {
   a = Conv(y, k1)
   b = Neg(z)
   c, out = If(x) <then_branch: graph = body37 () => (float[] d, float[] e) {
      [node_Identity_0] d = Identity (b)
      [node_Identity_1] e = Identity (a)
   }, else_branch: graph = body42 () => (float[] f, float[] g) {
      [node_Identity_0] f = Identity (b)
      [node_Identity_1] g = Identity (a)
   }>
}
""")
inputs = {
    'x': np.array([True], "bool"),
    'y': np.array([1.0], "float32").reshape(1, 1, 1),
    'z': np.array([1.0], "float32"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['ConvActivationFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
