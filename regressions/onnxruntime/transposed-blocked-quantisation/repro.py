# TransposeOptimizer: Transpose(perm) → QuantizeLinear(axis, block_size) → Transpose on float32
# [ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running QuantizeLinear node. Name:'' Status Message: quantize_linear.cc:107 scale.Shape()[i] == input_shape[i] was false. x_scale an
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'must have the same shape despite' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[2,1] x) => (uint8[2,1] out)
   <float[1,2] k1 = {1,2}> {
   a = Transpose<perm = [1, 0]> (x)
   b = QuantizeLinear<axis = 0, block_size = 2> (a, k1)
   out = Transpose(b)
}
""")
inputs = {'x': np.array([2.0, -2.0], "float32").reshape(2, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['TransposeOptimizer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
