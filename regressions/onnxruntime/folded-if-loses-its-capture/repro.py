# ConstantFolding: Neg, If, Shape, Neg
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Invalid model. Node input 'a' is not a graph input, initializer, or output of a previous node.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Invalid model' in repr(e) else 125)
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float16[1] x) => (int64[1] out, float16[1] out1)
   <bool[1] k1 = {1}> {
   [node_Neg_0] a = Neg (x)
   b = If(k1) <then_branch: graph = body9 () => (float16[] c) {
      [node_Identity_0] c = Identity (a)
   }, else_branch: graph = body11 () => (float16[] d) {
      d = Identity(a)
   }>
   out = Shape(a)
   [node_Neg_1] out1 = Neg (b)
}
""")
inputs = {'x': np.array([1.0], "float16")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['ConstantFolding']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
