# shape_infer: SoftmaxCrossEntropyLoss(reduction=none) → Shape → Neg on float32
# out has shape [0], expected [3]
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxslim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,4,1,1] x) => (int64[3] out)
   <int32[1,1,1] k1 = {3}> {
   a = SoftmaxCrossEntropyLoss<reduction = "none"> (x, k1)
   b = Shape(a)
   [node_Neg_0] out = Neg (b)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 4, 1, 1)}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
assert actual.shape == (3,), f"wrong result: {actual.shape}"
