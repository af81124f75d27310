# QDQSelectorActionTransformer: DequantizeLinear → Concat → QuantizeLinear on uint8
# [ONNXRuntimeError] : 10 : INVALID_GRAPH : This is an invalid model. Type Error: Type 'tensor(float16)' of input parameter (k2) of operator (QLinearConcat) in node () is invalid.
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
<ir_version: 9, opset_import: ["" : 19]>
main (uint8[1,1] x) => (uint8[1,1] out)
   <float16 k1 = {15360}, float16 k2 = {15360}> {
   a = DequantizeLinear(x, k1)
   b = Concat<axis = -2> (a)
   out = QuantizeLinear(b, k2)
}
""")
inputs = {'x': np.array([0], "uint8").reshape(1, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['QDQSelectorActionTransformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
