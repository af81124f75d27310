# QDQSelectorActionTransformer: DequantizeLinear → Split → QuantizeLinear, QuantizeLinear on uint8
# out1[0, 0] is 23, expected 14; allowed 13 to 15; 1 of 1 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 6, opset_import: ["" : 11]>
main (uint8[2,1] x) => (uint8[1,1] out, uint8[1,1] out1)
   <float k1 = {0.11}, uint8 k2 = {28}, float k3 = {0.11}, uint8 k4 = {28}> {
   a = DequantizeLinear(x, k1, k2)
   b, c = Split(a)
   out = QuantizeLinear(b, k3, k4)
   out1 = QuantizeLinear(b, k3, k4)
}
""")
inputs = {'x': np.array([14, 23], "uint8").reshape(2, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['QDQSelectorActionTransformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[1]
assert 13 <= float(actual[0, 0]) <= 15, f"wrong result: {actual[0, 0]}"
