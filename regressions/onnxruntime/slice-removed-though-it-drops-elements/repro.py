# EliminateSlice: Neg → Slice → Neg on int64, unless Slice has no steps
# out has shape [2, 2], expected [1, 2]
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
main (int64[2,2] x) => (int64[1,2] out)
   <int64[2] k1 = {9223372036854775807,9223372036854775807}, int64[2] k2 = {3,1}, int64[2] k3 = {0,0}> {
   a = Neg(x)
   b = Slice(a, k3, k1, "", k2)
   out = Neg(b)
}
""")
inputs = {'x': np.array([-1, 0, -1, -1], "int64").reshape(2, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['EliminateSlice']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
assert actual.shape == (1, 2), f"wrong result: {actual.shape}"
