# ConvTranspose(dilations=[4,2,1], output_padding=[1,1,0])
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Non-zero status code returned while running ConvTranspose node. Name:'' Status Message: Computed output shape is inconsistent with input spatial ...
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Computed output shape is inconsistent with' in repr(e) else 125)
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,1,1,1,1] x, float[1,1,1,1,1] y) => (float[1,1,2,2,1] out) {
   out = ConvTranspose<dilations = [4, 2, 1], output_padding = [1, 1, 0]> (y, x)
}
""")
inputs = {
    'x': np.array([1.0], "float32").reshape(1, 1, 1, 1, 1),
    'y': np.array([1.0], "float32").reshape(1, 1, 1, 1, 1),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
