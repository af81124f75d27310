# eliminate_nop_with_unit: Concat on empty float32, unless Concat has no input 1
# out has shape [0, 1, 1], expected [0, 2, 1]
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxsim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[0,N,1] x) => (float[0,d1,1] out)
   <float[0,1,1] k1 = {}> {
   out = Concat<axis = 1> (x, k1)
}
""")
inputs = {'x': np.array([], "float32").reshape(0, 1, 1)}
optimised, _ = onnxsim.simplify(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
actual = outputs[0]
assert actual.shape == (0, 2, 1), f"wrong result: {actual.shape}"
