# QDQS8ToU8Transformer: DequantizeLinear → Transpose on int8
# [ONNXRuntimeError] : 1 : FAIL : Node (out_q) Op (QuantizeLinear) [TypeInferenceError] output_dtype INT8 does not match y_zero_point type UINT8.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'TypeInferenceError' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (int8[1] x) => (float[1] out)
   <float k1 = {1}, int8 k2 = {0}> {
   a = DequantizeLinear(x, k1, k2)
   out = Transpose(a)
}
""")
inputs = {'x': np.array([1], "int8")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['QDQS8ToU8Transformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
