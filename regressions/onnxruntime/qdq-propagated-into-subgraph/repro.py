# QDQPropagationTransformer: DequantizeLinear → Transpose, If on int32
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
main (bool x, int32[1] y) => (float[1] out)
   <float k1 = {1}> {
   a = DequantizeLinear(y, k1)
   [node_Transpose_0] b = Transpose (a)
   out = If(x) <else_branch: graph = else_branch () => (float[] c) {
      [node_Identity_0] c = Identity (b)
   }, then_branch: graph = then_branch () => (float[] d) {
      [node_Identity_0] d = Identity (b)
   }>
}
""")
inputs = {
    'x': np.array(False, "bool"),
    'y': np.array([0], "int32"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['QDQPropagationTransformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
