# Neg → BitCast → Neg on float16
# [ONNXRuntimeError] : 1 : FAIL : Node () Op (BitCast) [ShapeInferenceError] BitCast requires input and output types to have the same bit-width, but input type has 32 bits and output type has 16 bits.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'BitCast requires input and output types' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 13, opset_import: ["" : 26]>
main (float16[1] x) => (float16[1] out) {
   a = Neg(x)
   b = BitCast<to = 10> (a)
   out = Neg(b)
}
""")
inputs = {'x': np.array([1.0], "float16")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
