# QDQSelectorActionTransformer: DequantizeLinear → AveragePool → QuantizeLinear(output_dtype) on int8
# [ONNXRuntimeError] : 1 : FAIL : Type Error: Type parameter (T) of Optype (QLinearAveragePool) bound to different types (tensor(int8) and tensor(uint8) in node ().
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'bound to different types' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (int8[1,1,1,1] x) => (int8[1,1,1,1] out)
   <float k1 = {1}, float k2 = {1}> {
   a = DequantizeLinear(x, k1)
   b = AveragePool<kernel_shape = [1, 1]> (a)
   out = QuantizeLinear<output_dtype = 3> (b, k2)
}
""")
inputs = {'x': np.array([1], "int8").reshape(1, 1, 1, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['QDQSelectorActionTransformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
