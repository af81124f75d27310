# GemmTransposeFusion: Gemm → Transpose(perm) on float32
# out has shape [1, 2], expected [2, 1]
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[2,1] x, float[2,2] y) => (float[2,1] out) {
   a = Gemm(y, x)
   out = Transpose<perm = [0, 1]> (a)
}
""")
inputs = {
    'x': np.array([1.0, 2.0], "float32").reshape(2, 1),
    'y': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['GemmTransposeFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
assert actual.shape == (2, 1), f"wrong result: {actual.shape}"
