# LogSoftmax(axis) on float32
# RuntimeError: No Op registered for ConstantOfShape with domain_version of 8
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'No Op registered for ConstantOfShape with' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxsim

model = onnx.parser.parse_model("""
<ir_version: 4, opset_import: ["" : 8]>
main (float[1] x) => (float[1] out) {
   out = LogSoftmax<axis = 0> (x)
}
""")
inputs = {'x': np.array([1.0], "float32")}
optimised, _ = onnxsim.simplify(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
