# QDQSelectorActionTransformer: DequantizeLinear → Softmax → QuantizeLinear on uint8, unless QuantizeLinear's y_scale is a scalar
# out[0, 1] is 15, expected 25; allowed 24 to 26; 2 of 4 elements outside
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
<ir_version: 7, opset_import: ["" : 13]>
main (uint8[2,2] x) => (uint8[2,2] out)
   <float k1 = {1}, float[2] k2 = {0.04894216,0.029097516}> {
   a = DequantizeLinear(x, k1)
   b = Softmax(a)
   out = QuantizeLinear(b, k2)
}
""")
inputs = {'x': np.array([1, 2, 3, 4], "uint8").reshape(2, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['QDQSelectorActionTransformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
assert 24 <= float(actual[0, 1]) <= 26, f"wrong result: {actual[0, 1]}"
