# GatherToSliceFusion: Range → Gather on int64
# out has shape [1], expected [5]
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
main (int64 x, float[4] y) => (float[5] out)
   <int64 k1 = {0}, int64 k2 = {-1}> {
   a = Range(k1, x, k2)
   out = Gather(y, a)
}
""")
inputs = {
    'x': np.array(-5, "int64"),
    'y': np.array([1.0, 2.0, 3.0, 4.0], "float32"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['GatherToSliceFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
assert actual.shape == (5,), f"wrong result: {actual.shape}"
