# Pad_Fusion: Pad → Conv on float32, unless Conv's operands are swapped
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Invalid model. Node input 'a' is not a graph input, initializer, or output of a previous node.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Invalid model' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,1,1,1,1] x) => (float[1,1,1,1,1] out)
   <float[1,1,1,1,1] k1 = {1}, int64[10] k2 = {0,0,0,0,0,0,0,0,0,0}> {
   a = Pad(x, k2)
   out = Conv(k1, a)
}
""")
inputs = {'x': np.array([1.0], "float32").reshape(1, 1, 1, 1, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['Pad_Fusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
