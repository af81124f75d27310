# QDQS8ToU8Transformer: QuantizeLinear → DequantizeLinear(axis) on float32, unless DequantizeLinear's x_scale is a scalar
# [ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running DequantizeLinear node. Name:'' Status Message: quantize_linear.cc:120 zero_point_ptr == nullptr || (zero_point_ptr->Shape().
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'For per axis quantization' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[2,1,1,2] x) => (float[2,1,1,2] out)
   <float k1 = {1}, int8 k2 = {0}, float[2] k3 = {1,2}> {
   a = QuantizeLinear(x, k1, k2)
   out = DequantizeLinear<axis = -4> (a, k3)
}
""")
inputs = {'x': np.array([1.0, 2.0, 5.0, 6.0], "float32").reshape(2, 1, 1, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['QDQS8ToU8Transformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
