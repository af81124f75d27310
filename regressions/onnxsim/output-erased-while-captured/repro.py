# Mul → Mul, If on float32
# RuntimeError: /project/third_party/onnx/onnx/common/ir.h:1857: eraseOutput: Assertion `outputs_[i]->uses().empty()` failed.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'eraseOutput' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxsim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1] x, bool y) => (float[1] out)
   <float[1] k1 = {-1}, float k2 = {-1}> {
   a = Mul(k1, x)
   b = Mul(a, k2)
   out = If(y) <else_branch: graph = else_branch () => (float[] c) {
      [node_Identity_0] c = Identity (b)
   }, then_branch: graph = then_branch () => (float[] d) {
      [node_Identity_0] d = Identity (b)
   }>
}
""")
inputs = {
    'x': np.array([1.0], "float32"),
    'y': np.array(False, "bool"),
}
optimised, _ = onnxsim.simplify(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
