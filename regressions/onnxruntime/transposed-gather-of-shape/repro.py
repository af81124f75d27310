# TransposeOptimizer_CPUExecutionProvider: Transpose(perm) → CenterCropPad(axes) → Transpose(perm) on int64
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Non-zero status code returned while running Gather node. Name:'Gather_token_2' Status Message: indices element out of data bounds, idx=2 must be within the 
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'zero status code returned while running' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 18]>
main (int64[2,2] x) => (int64[2,2] out)
   <int64[1] k1 = {2}> {
   a = Transpose<perm = [0, 1]> (x)
   b = CenterCropPad<axes = [-2]> (a, k1)
   out = Transpose<perm = [0, 1]> (b)
}
""")
inputs = {'x': np.array([-8, -5, 1, -6], "int64").reshape(2, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['TransposeOptimizer_CPUExecutionProvider']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
