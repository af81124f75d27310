# SplitToSequence(keepdims) → SequenceAt on float32, unless SplitToSequence has no keepdims or SplitToSequence has no split
# [ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running SplitToSequence node. Name:'' Status Message: tensor.h:272 shape_.Size() == new_shape.Size() was false. Tensor size (3) != n
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Tensor size' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[4] x) => (float[1] out)
   <int64 k1 = {3}, int64 k2 = {1}> {
   a = SplitToSequence<keepdims = 0> (x, k1)
   out = SequenceAt(a, k2)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
