# QLinearAdd on uint8
# [ONNXRuntimeError] : 1 : FAIL : Node () Op (QLinearAdd) [TypeInferenceError] Input data type does not match the expected data type
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Input data type does not match' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 4, opset_import: ["" : 9, "com.microsoft" : 1]>
main (uint8[1] x) => (uint8[1] out)
   <float k1 = {1}, uint8 k2 = {5}, float k3 = {1}, uint8[1] k4 = {4}, float k5 = {1}> {
   out = com.microsoft.QLinearAdd (k4, k1, "", x, k5, k2, k3)
}
""")
inputs = {'x': np.array([9], "uint8")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
