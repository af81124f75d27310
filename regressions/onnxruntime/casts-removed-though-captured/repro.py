# Cast → Cast, If on float32
# [ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running If node. Name:'' Status Message: Non-zero status code returned while running Div node. Name:'' Status Message: op_kernel_con
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Missing Input' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1] x, bool y) => (float[1] out)
   <float k1 = {1}> {
   a = Cast<to = 11> (x)
   b = Cast<to = 1> (a)
   c, d, out = If(y) <else_branch: graph = else_branch () => (float[] e, float[] f, float[] g) {
      [node_Identity_0] e = Identity (b)
      [node_Identity_1] f = Identity (b)
      [node_Identity_2] g = Identity (f)
   }, then_branch: graph = then_branch () => (float[] h, float[] m, float[] n) {
      [node_Identity_0] h = Identity (b)
      m = Div(b, k1)
      [node_Identity_1] n = Identity (m)
   }>
}
""")
inputs = {
    'x': np.array([1.0], "float32"),
    'y': np.array(True, "bool"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
