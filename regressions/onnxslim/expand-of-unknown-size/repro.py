# dead_node_elimination: Range → Gather(axis) → Expand on int64
# out has shape [1, 1, 1], expected [1, 1, 2]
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
<ir_version: 7, opset_import: ["" : 12]>
main (int64 x, float[1,1,1] y) => (float[1,1,2] out)
   <int64 k1 = {0}, int64 k2 = {1}, int64[1] k3 = {2}> {
   a = Range(k1, x, k2)
   b = Gather<axis = 2> (y, a)
   out = Expand(b, k3)
}
""")
inputs = {
    'x': np.array(1, "int64"),
    'y': np.array([1.0], "float32").reshape(1, 1, 1),
}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
assert actual.shape == (1, 1, 2), f"wrong result: {actual.shape}"
