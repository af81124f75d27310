# AveragePool(strides=[1,2], auto_pad=SAME_UPPER) in opset 8
# [ONNXRuntimeError] : 6 : RUNTIME_EXCEPTION : Non-zero status code returned while running AveragePool node. Name:'' Status Message: padding values must be non-negative
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'zero status code returned while running' in repr(e) else 125)
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 4, opset_import: ["" : 8, "com.microsoft" : 1]>
main (float[1,1,2,2] x) => (float[1,1,2,1] out) {
   out = AveragePool<strides = [1, 2], auto_pad = "SAME_UPPER", kernel_shape = [3, 1]> (x)
}
""")
inputs = {'x': np.array([3.0, 3.0, 0.0, -2.0], "float32").reshape(1, 1, 2, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
