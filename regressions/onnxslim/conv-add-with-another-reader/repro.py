# FusionConvAdd: Conv → Add, Pad → Conv on float32, unless Add's B is a scalar
# the optimised model is not valid: Nodes in a graph must be topologically sorted, however input 'a' of node: name: out1 OpType: Conv is not output of any previous nodes.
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
main (float[1,2,2,2] x) => (float[1,2,2,2] out, float[1,1,1,1] out1)
   <float[2,1,1] k1 = {1,2}, float[1,2,2,2] k2 = {1,2,3,4,5,6,7,8}, float[2,2,1,1] k3 = {1,2,3,4}, int64[8] k4 = {0,0,0,0,0,0,0,0}> {
   a = Conv(x, k3)
   out = Add(a, k1)
   b = Pad(a, k4)
   out1 = Conv(b, k2)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(1, 2, 2, 2)}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
