# dead_node_elimination: Neg, If on int32
# the optimised model is not valid: Graph output 'c' is not an output of any node in graph. ==> Context: Bad node spec for node. Name: OpType: If
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int32[1,1,1] x, bool y, int32[1,1,1] z, int32[1,1,1] u) => (int32[1,1,1] out) {
   [node_Neg_0] a = Neg (u)
   b, out = If(y) <then_branch: graph = body9 () => (int32[] c, int32[] d) 
      <int64[3] k1 = {1,1,1}>
{
      c = Transpose<perm = [0, 1, 2]> (a)
      [node_Identity_0] d = Identity (z)
   }, else_branch: graph = body14 () => (int32[] e, int32[] f) {
      [node_Identity_0] e = Identity (x)
      [node_Identity_1] f = Identity (z)
   }>
}
""")
inputs = {
    'x': np.array([-6], "int32").reshape(1, 1, 1),
    'y': np.array(False, "bool"),
    'z': np.array([-6], "int32").reshape(1, 1, 1),
    'u': np.array([1], "int32").reshape(1, 1, 1),
}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
