# QDQSelectorActionTransformer: DequantizeLinear → ReduceMax → QuantizeLinear on uint8
# [ONNXRuntimeError] : 10 : INVALID_GRAPH : This is an invalid model. Type Error: Type 'tensor(uint8)' of input parameter (x) of operator (ReduceMax) in node () is invalid.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'This is an invalid model' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 6, opset_import: ["" : 11]>
main (uint8[1] x) => (uint8[1] out)
   <uint8 k1 = {128}, float k2 = {0.0625}, uint8 k3 = {128}, float k4 = {0.0625}> {
   a = DequantizeLinear(x, k4, k1)
   b = ReduceMax(a)
   out = QuantizeLinear(b, k2, k3)
}
""")
inputs = {'x': np.array([1], "uint8")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['QDQSelectorActionTransformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
