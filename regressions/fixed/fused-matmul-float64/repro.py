# MatmulTransposeFusion: Transpose(perm) → MatMul on float64
# [ONNXRuntimeError] : 9 : NOT_IMPLEMENTED : Failed to find kernel for com.microsoft.FusedMatMul(1) (node:'/MatmulTransposeFusion/' ep:'CPUExecutionProvider'). Op with name (/MatmulTransposeFusion/) dom
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'This op has been implemented only' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (double[1,1,1,1] x, double[1,1,1,1] y) => (double[1,1,1,1] out) {
   a = Transpose<perm = [0, 1, 3, 2]> (y)
   out = MatMul(x, a)
}
""")
inputs = {
    'x': np.array([1.0], "float64").reshape(1, 1, 1, 1),
    'y': np.array([1.0], "float64").reshape(1, 1, 1, 1),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['MatmulTransposeFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
