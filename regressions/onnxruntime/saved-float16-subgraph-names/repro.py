# saved model: Neg, If on float16
# [ONNXRuntimeError] : 10 : INVALID_GRAPH : Load model from optimised.onnx failed:This is an invalid model. In Node, ("", If, "", -1) : ("x": tensor(bool),) -> ("b","c","out": tensor(bool),) , Error Gra
# Exits 1 while the bug is there, and 0 once it is fixed.
import tempfile
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Error Graph must be in single' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (bool x, float16[1] y) => (bool[1] out) {
   [node_Neg_0] a = Neg (y)
   b, c, out = If(x) <else_branch: graph = else_branch () => (bool[] d, bool[] e, bool[] f) {
      d = GreaterOrEqual(a, a)
      [node_Identity_0] e = Identity (d)
      f = Identity(e)
   }, then_branch: graph = then_branch () => (bool[] g, bool[] h, bool[] m) {
      g = GreaterOrEqual(a, a)
      [node_Identity_0] h = Identity (g)
      m = Identity(h)
   }>
}
""")
inputs = {
    'x': np.array(True, "bool"),
    'y': np.array([1.0], "float16"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
folder = tempfile.TemporaryDirectory()
options.optimized_model_filepath = saved = folder.name + '/optimised.onnx'
session = ort.InferenceSession(model.SerializeToString(), options)
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
options.optimized_model_filepath = ""
session = ort.InferenceSession(saved, options)
outputs = session.run(None, inputs)
