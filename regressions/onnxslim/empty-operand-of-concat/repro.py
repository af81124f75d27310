# dead_node_elimination: Concat on empty int32, unless Concat has no input 1
# out has shape [1, 0], expected [2, 0]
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
main (int32[1,0] x) => (int32[2,0] out)
   <int32[1,0] k1 = {}> {
   out = Concat<axis = -2> (k1, x)
}
""")
inputs = {'x': np.array([], "int32").reshape(1, 0)}
optimised = onnxslim.slim(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
assert actual.shape == (2, 0), f"wrong result: {actual.shape}"
