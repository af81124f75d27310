# FuseReluClip: Relu → Clip on float64, unless Clip has no min
# [ONNXRuntimeError] : 1 : FAIL : Exception during initialization: relu_clip_fusion.cc:83 Unexpected data type for Clip 'min' input of 11
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Unexpected data type for Clip' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (double[1] x) => (double[1] out)
   <double k1 = {0}> {
   a = Relu(x)
   out = Clip(a, k1)
}
""")
inputs = {'x': np.array([1.0], "float64")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['FuseReluClip']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
