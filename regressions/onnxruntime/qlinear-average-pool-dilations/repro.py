# QDQSelectorActionTransformer: DequantizeLinear → AveragePool(dilations) → QuantizeLinear on uint8
# [ONNXRuntimeError] : 10 : INVALID_GRAPH : This is an invalid model. In Node, ("", QLinearAveragePool, "com.microsoft", -1) : ("x": tensor(uint8),"k2": tensor(float),"init_optional_zero_point_uint8_b33
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'dilations for operator QLinearAveragePool' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 19]>
main (uint8[1,1,1,1] x) => (uint8[1,1,1,1] out)
   <float k1 = {1}, float k2 = {1}> {
   a = DequantizeLinear(x, k1)
   b = AveragePool<dilations = [1, 2], kernel_shape = [1, 1]> (a)
   out = QuantizeLinear(b, k2)
}
""")
inputs = {'x': np.array([1], "uint8").reshape(1, 1, 1, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['QDQSelectorActionTransformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
