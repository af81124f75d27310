# DequantizeLinear(axis, block_size) on int32
# [ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running DequantizeLinear node. Name:'' Status Message: quantize_linear.cc:88 quant_block_size == 0 was false. block_size must be 0 f
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'tensor quantization' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (int32[1] x) => (float[1] out)
   <float[1] k1 = {1}> {
   out = DequantizeLinear<axis = -1, block_size = 2> (x, k1)
}
""")
inputs = {'x': np.array([6], "int32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
